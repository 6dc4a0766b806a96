#include "drivers/stencil.h"

#include <algorithm>
#include <span>

#include "base/heap.h"
#include "drivers/slots.h"
#include "kernels/reduce.h"
#include "kernels/stencil.h"

namespace ht {
namespace {

using kernels::kStripsAtOnce;
using kernels::kStripWidth;
using kernels::Slide;
using kernels::Window;

// Inputs of a tile: those that should stay in the L1 cache, and the most that the window alone may need.
constexpr size_t kTileValues = 4096;
constexpr int64_t kMostWindowValues = 1 << 18;

// A tile's inputs, with their padding. A stride deals the columns out to as many phases, so that each tap reads
// neighbours.
struct Tiling {
  size_t rows;  // Of results.
  size_t columns;
  size_t phases;
  size_t inputRows;
  size_t pitch;

  Tiling(const Window& window, size_t height, size_t width) : phases(window.across.stride) {
    const auto& [down, across] = window;
    const size_t reach = (across.span() - 1) / across.stride;
    // Enough rows that few inputs are staged twice.
    const size_t fewest = std::min<size_t>(height, divideUp(3 * (down.span() - 1) + 1, down.stride));
    const size_t fewestInputs = ((fewest - 1) * down.stride) + down.span();
    columns = evenPieces(width, std::max(kTileValues / (fewestInputs * phases), 4 * kStripWidth + reach));
    pitch = roundUp(roundUp(columns, kStripWidth) + reach, 4);
    const size_t room = kTileValues / (phases * pitch);
    rows = std::clamp<size_t>(room > down.span() ? ((room - down.span()) / down.stride) + 1 : 1, fewest, height);
    inputRows = ((rows - 1) * down.stride) + down.span();
  }

  static size_t evenPieces(size_t count, size_t limit) {
    return std::min(count, roundUp(divideUp(count, divideUp(count, limit)), kStripWidth));
  }

  [[nodiscard]] size_t inputs() const { return phases * inputRows * pitch; }
  [[nodiscard]] size_t strips() const { return roundUp(rows * divideUp(columns, kStripWidth), kStripsAtOnce); }
};

// Of `count` positions from `first` on and `step` apart, those within [0, length).
struct Overlap {
  size_t skipped;
  size_t count;
  size_t start;

  Overlap(int64_t first, int64_t step, int64_t positions, int64_t length) {
    const auto before = [&](int64_t end) { return std::clamp<int64_t>((end - first + step - 1) / step, 0, positions); };
    skipped = before(0);
    count = before(length) - skipped;
    start = first + (skipped * step);
  }
};

struct Tile {
  size_t image;
  size_t channel;
  size_t channels;
  size_t row;
  size_t rows;
  size_t column;
  size_t columns;
};

class Slider {
 public:
  Slider(const Tensor& out, const Tensor& x, const Window& window, const Stencil& stencil)
      : out_(out),
        x_(x),
        window_(window),
        stencil_(stencil),
        tiling_(window, out.shape()[2], out.shape()[3]),
        tapCount_(window.taps()),
        channels_(std::clamp<size_t>(4 * kTileValues / tiling_.inputs(), 8, 64)),
        taps_(4 * window.taps()) {
    auto* tap = taps_.data<uint32_t>();
    for (size_t down = 0; down < window.down.size; ++down) {
      for (size_t across = 0; across < window.across.size; ++across) {
        const size_t column = across * window.across.dilation;
        const size_t row = (column % tiling_.phases * tiling_.inputRows) + (down * window.down.dilation);
        *tap++ = sizeof(float) * ((row * tiling_.pitch) + (column / tiling_.phases));
      }
    }
  }

  void run() const {
    const size_t channels = out_.shape()[1];
    const size_t height = out_.shape()[2];
    const size_t width = out_.shape()[3];
    const size_t across = divideUp(width, tiling_.columns);
    const size_t down = divideUp(height, tiling_.rows);
    const size_t deep = divideUp(channels, channels_);
    const size_t chunks = out_.shape()[0] * deep * down * across;
    const size_t values = tiling_.inputs() + (tiling_.strips() * (2 * kStripWidth + 2)) + (channels_ * (tapCount_ + 1));
    const Slots slots(chunks, roundUp(values, 16) * sizeof(float));
    slots.run(chunks, 0.05 * out_.size() * (tapCount_ + 2), [&](size_t chunk, size_t slot) {
      const size_t column = chunk % across * tiling_.columns;
      const size_t row = chunk / across % down * tiling_.rows;
      const size_t channel = chunk / across / down % deep * channels_;
      runTile({chunk / across / down / deep, channel, std::min(channels_, channels - channel), row,
               std::min(tiling_.rows, height - row), column, std::min(tiling_.columns, width - column)},
              slots.data<float>(slot));
    });
  }

 private:
  // The padding and the strips are the same for each of a tile's channels.
  void runTile(const Tile& tile, float* inputs) const {
    float* buffer = inputs + tiling_.inputs();
    float* divisors = buffer + (tiling_.strips() * kStripWidth);
    auto* strips = reinterpret_cast<kernels::Strip*>(divisors + (tiling_.strips() * kStripWidth));
    auto* biases = reinterpret_cast<float*>(strips + tiling_.strips());
    float* weights = biases + channels_;
    std::fill_n(inputs, tiling_.inputs(), stencil_.padding);
    const bool sums = stencil_.weights.data != nullptr;
    if (sums) stageWeights(tile, weights, biases);

    const bool direct = out_.dtype() == DType::kFloat32 && tile.columns >= kStripWidth;
    const Matrix buffered = Matrix::dense(buffer, DType::kFloat32, std::max(tile.columns, kStripWidth));
    const size_t stripCount = placeStrips(tile, direct ? out_.step(2) : buffered.rowStep, strips, divisors);
    const size_t repeats = out_.shape()[1] / x_.shape()[1];
    for (size_t i = 0; i < tile.channels; ++i) {
      const size_t channel = tile.channel + i;
      if (i == 0 || channel % repeats == 0) stageInputs(tile, planeOf(x_, tile.image, channel / repeats), inputs);
      const Matrix results = planeOf(out_, tile.image, channel).at(tile.row, tile.column);
      const kernels::StencilPass pass{inputs, direct ? reinterpret_cast<float*>(results.data) : buffer,
                                      strips, stripCount, taps_.data<uint32_t>(), tapCount_};
      if (sums) {
        kernels::sumTaps(pass, weights + (i * tapCount_), biases[i],
                         stencil_.rowCounts != nullptr ? divisors : nullptr);
      } else {
        const uint64_t infinity = largestFiniteBits(DType::kFloat32) + 1;
        kernels::largestTaps(pass, kernels::anyMagnitudeAbove(inputs, tiling_.inputs(), 4, infinity));
      }
      if (!direct) copyMatrix(buffered, results, tile.rows, tile.columns);
    }
  }

  static Matrix planeOf(const Tensor& tensor, size_t image, size_t channel) {
    return Matrix::of(tensor).movedBy((image * tensor.step(0)) + (channel * tensor.step(1)));
  }

  void stageWeights(const Tile& tile, float* weights, float* biases) const {
    copyMatrix(stencil_.weights.at(tile.channel, 0), Matrix::dense(weights, DType::kFloat32, tapCount_),
               tile.channels, tapCount_);
    std::fill_n(biases, tile.channels, 0.0F);
    if (stencil_.biases.data == nullptr) return;
    copyMatrix(stencil_.biases.at(tile.channel, 0), Matrix::dense(biases, DType::kFloat32, 1), tile.channels, 1);
  }

  // The last strip of a row overlaps the one before it, and the last of all repeats to fill its group.
  size_t placeStrips(const Tile& tile, size_t resultStep, kernels::Strip* strips, float* divisors) const {
    const size_t inRow = divideUp(tile.columns, kStripWidth);
    const size_t count = roundUp(tile.rows * inRow, kStripsAtOnce);
    const size_t inputStep = static_cast<size_t>(window_.down.stride) * tiling_.pitch * sizeof(float);
    const size_t last = std::max(tile.columns, kStripWidth) - kStripWidth;
    for (size_t i = 0, row = 0, start = 0; i < count; ++i) {
      const size_t column = std::min(start, last);
      strips[i] = {.from = static_cast<uint32_t>((row * inputStep) + (column * sizeof(float))),
                   .to = static_cast<uint32_t>((row * resultStep) + (column * sizeof(float)))};
#pragma clang loop unroll(disable)
      for (size_t lane = 0; stencil_.rowCounts != nullptr && lane < kStripWidth; ++lane) {
        *divisors++ = stencil_.rowCounts[tile.row + row] *
                      stencil_.columnCounts[tile.column + std::min(column + lane, tile.columns - 1)];
      }
      if (start < last) {
        start += kStripWidth;
      } else if (row + 1 < tile.rows) {
        start = 0;
        ++row;
      }
    }
    return count;
  }

  void stageInputs(const Tile& tile, Matrix plane, float* inputs) const {
    const auto& [down, across] = window_;
    const Overlap rows((tile.row * down.stride) - down.before, 1, tiling_.inputRows, x_.shape()[2]);
    for (size_t phase = 0; phase < std::min<int64_t>(across.stride, across.span()); ++phase) {
      const Overlap columns((tile.column * across.stride) - across.before + phase, across.stride,
                            tiling_.pitch, x_.shape()[3]);
      Matrix from = plane.at(rows.start, columns.start);
      from.columnStep *= tiling_.phases;
      const Matrix to = Matrix::dense(inputs, DType::kFloat32, tiling_.pitch);
      copyMatrix(from, to.at((phase * tiling_.inputRows) + rows.skipped, columns.skipped), rows.count,
                 columns.count);
    }
  }

  const Tensor& out_;
  const Tensor& x_;
  const Window& window_;
  const Stencil& stencil_;
  Tiling tiling_;
  size_t tapCount_;
  size_t channels_;  // In a tile.
  Scratch taps_;
};

}  // namespace

bool suitsStencil(const Window& window, const Tensor& out) {
  constexpr int64_t kMostPhases = 16;
  const auto& [down, across] = window;
  const bool fillsStrips = across.stride <= 2 || (across.stride <= kMostPhases && out.shape()[3] >= kStripWidth);
  return fillsStrips && down.span() * (across.span() + (kStripWidth * across.stride)) <= kMostWindowValues;
}

void slideStencil(const Tensor& out, const Tensor& x, const Window& window, const Stencil& stencil) {
  Slider(out, x, window, stencil).run();
}

}  // namespace ht
