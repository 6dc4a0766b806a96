#include "drivers/depthwise.h"

#include <algorithm>
#include <span>

#include "base/heap.h"
#include "drivers/plane_tiles.h"
#include "drivers/product.h"
#include "kernels/depthwise.h"

namespace ht {
namespace {

using kernels::kStripsAtOnce;
using kernels::kStripWidth;
using kernels::Window;

// Inputs of a tile: those that should stay in the L1 cache, and the most that the window alone may need.
constexpr size_t kTileValues = 4096;
constexpr int64_t kMostWindowValues = 1 << 18;
constexpr size_t kMostPhases = 16;

// A tile's inputs are copied between zeros. A stride deals the columns out to as many phases, so that each
// tap reads neighbours.
class Depthwise {
 public:
  Depthwise(const Tensor& out, const Tensor& x, const Window& window, const Matrix& weights,
            const Matrix& biases)
      : out_(out),
        x_(x),
        down_(window.down),
        across_(window.across),
        weights_(weights),
        biases_(biases),
        phases_(across_.stride),
        tapCount_(window.taps()),
        taps_(4 * window.taps()) {
    chooseTile();
    auto* tap = taps_.data<uint32_t>();
    for (size_t row = 0; row < down_.span(); row += down_.dilation) {
      for (size_t column = 0; column < across_.span(); column += across_.dilation)
        *tap++ = sizeof(float) * ((((column % phases_ * inputRows_) + row) * pitch_) + (column / phases_));
    }
  }

  void run() const {
    const size_t values =
        inputs() + (mostStrips() * (kStripWidth + 2)) + (largest_.channels * (tapCount_ + 1));
    forEachPlaneTile(out_, largest_, values, 0.05 * out_.size() * (tapCount_ + 2),
                     [&](const PlaneTile& tile, float* scratch) { runTile(tile, scratch); });
  }

 private:
  void chooseTile() {
    const size_t height = out_.shape()[2];
    const size_t stride = down_.stride;
    const size_t span = down_.span();
    const size_t reach = (across_.span() - 1) / across_.stride;
    // Enough rows that few inputs are staged twice.
    const size_t fewest = std::min(height, divideUp((3 * span) - 2, stride));
    const size_t widest = kTileValues / ((((fewest - 1) * stride) + span) * phases_);
    largest_.columns = evenPiece(out_.shape()[3], std::max(widest, (4 * kStripWidth) + reach), kStripWidth);
    pitch_ = roundUp(roundUp(largest_.columns, kStripWidth) + reach, 4);
    const size_t room = kTileValues / (phases_ * pitch_);
    largest_.rows = evenPiece(height, std::max(room > span ? ((room - span) / stride) + 1 : 1, fewest), 1);
    inputRows_ = ((largest_.rows - 1) * stride) + span;
    largest_.channels = std::clamp<size_t>(4 * kTileValues / inputs(), 16, 64);
  }

  [[nodiscard]] size_t inputs() const { return phases_ * inputRows_ * pitch_; }
  [[nodiscard]] size_t mostStrips() const {
    return roundUp(largest_.rows * divideUp(largest_.columns, kStripWidth), kStripsAtOnce);
  }

  // The padding and the strips are the same for each of a tile's channels.
  void runTile(const PlaneTile& tile, float* staged) const {
    float* buffer = staged + inputs();
    auto* strips = reinterpret_cast<kernels::Strip*>(buffer + (mostStrips() * kStripWidth));
    auto* biases = reinterpret_cast<float*>(strips + mostStrips());
    float* weights = biases + tile.channels;
    std::fill_n(staged, inputs(), 0.0F);
    std::fill_n(biases, tile.channels, 0.0F);
    copyMatrix(weights_.at(tile.channel, 0), floats(weights, tapCount_), tile.channels, tapCount_);
    if (biases_.data != nullptr) copyMatrix(biases_.at(tile.channel, 0), floats(biases, 1), tile.channels, 1);
    const Overlap rows((tile.row * down_.stride) - down_.before, 1, inputRows_, x_.shape()[2]);
    struct {
      Matrix from;
      Matrix to;
      size_t columns;
    } phases[kMostPhases];
    const size_t usedPhases = std::min<size_t>(phases_, across_.span());
    for (size_t i = 0; i < usedPhases; ++i) {
      const Overlap columns((tile.column * across_.stride) - across_.before + i, across_.stride, pitch_,
                            x_.shape()[3]);
      phases[i] = {planeOf(x_, tile.image, 0).at(rows.start, columns.start),
                   floats(staged, pitch_).at((i * inputRows_) + rows.skipped, columns.skipped),
                   columns.count};
      phases[i].from.columnStep *= phases_;
    }

    // A strip that is wider than its row runs on into rows that are written later, if those are this tile's.
    const size_t planeSize = out_.shape()[2] * out_.shape()[3];
    const size_t spilling = tile.columns >= kStripWidth ? 0 : divideUp(kStripWidth - tile.columns, planeSize);
    const bool isDirect =
        out_.dtype() == DType::kFloat32 && (spilling == 0 || tile.rows * tile.columns == planeSize);
    const size_t stripCount = placeStrips(tile, isDirect ? out_.shape()[3] : tile.columns, strips);
    const size_t repeats = out_.shape()[1] / x_.shape()[1];
    Matrix results = planeOf(out_, tile.image, tile.channel).at(tile.row, tile.column);
    const size_t inputStep = x_.step(1);
    const size_t resultStep = out_.step(1);
    for (size_t i = 0; i < tile.channels; ++i, results = results.movedBy(resultStep)) {
      const size_t plane = (repeats == 1 ? tile.channel + i : (tile.channel + i) / repeats) * inputStep;
      for (const auto& [from, to, columns] : std::span(phases, usedPhases))
        copyMatrix(from.movedBy(plane), to, rows.count, columns);
      const bool direct = isDirect && i + spilling < tile.channels;
      kernels::convolvePlane({staged, direct ? reinterpret_cast<float*>(results.data) : buffer, strips,
                              stripCount, taps_.data<uint32_t>(), weights + (i * tapCount_), tapCount_,
                              biases[i]});
      if (!direct) copyMatrix(floats(buffer, tile.columns), results, tile.rows, tile.columns);
    }
  }

  // The last strip of a row overlaps the one before it, and the last of all repeats to fill its group.
  size_t placeStrips(const PlaneTile& tile, size_t resultPitch, kernels::Strip* strips) const {
    const size_t inputPitch = static_cast<size_t>(down_.stride) * pitch_;
    const size_t last = std::max(tile.columns, kStripWidth) - kStripWidth;
    size_t count = 0;
    for (size_t row = 0; row < tile.rows; ++row) {
      for (size_t start = 0; start < tile.columns; start += kStripWidth) {
        const size_t column = std::min(start, last);
        strips[count++] = {.from = static_cast<uint32_t>(((row * inputPitch) + column) * sizeof(float)),
                           .to = static_cast<uint32_t>(((row * resultPitch) + column) * sizeof(float))};
      }
    }
    for (; count % kStripsAtOnce != 0; ++count) strips[count] = strips[count - 1];
    return count;
  }

  const Tensor& out_;
  const Tensor& x_;
  const kernels::Slide& down_;
  const kernels::Slide& across_;
  const Matrix& weights_;
  const Matrix& biases_;
  size_t phases_;
  size_t tapCount_;
  Scratch taps_;
  PlaneTile largest_;
  size_t inputRows_ = 0;
  size_t pitch_ = 0;
};

}  // namespace

bool suitsDepthwise(const Window& window, const Tensor& out) {
  const auto& [down, across] = window;
  const bool fillsStrips =
      across.stride <= 2 || (across.stride <= kMostPhases && out.shape()[3] >= kStripWidth);
  return fillsStrips && down.span() * (across.span() + (kStripWidth * across.stride)) <= kMostWindowValues;
}

void convolveDepthwise(const Tensor& out, const Tensor& x, const Window& window, const Matrix& weights,
                       const Matrix& biases) {
  Depthwise(out, x, window, weights, biases).run();
}

}  // namespace ht
