#include "drivers/resample.h"

#include <algorithm>

#include "drivers/loop_nest.h"
#include "drivers/map.h"
#include "drivers/matrix.h"
#include "drivers/slots.h"

namespace ht {
namespace {

using kernels::kBlendBytes;

constexpr size_t kTileColumns = 256;

// Rows are blended first, straight from the image. Enough of them to fill the vectors are then laid side by
// side, so that the second pass is the same sum whatever its number of taps.
class FloatResampler {
 public:
  FloatResampler(const Tensor& out, const Tensor& x, const ResizeOptions& options)
      : from_(x),
        to_(out),
        compute_(computeType(out.dtype())),
        lanes_(kBlendBytes / byteSize(compute_)),
        image_(Matrix::of(x)),
        out_(Matrix::dense(out.data(), out.dtype(), to_.width)),
        planes_(x.shape(), {&x}, 2),
        isPlain_(x.dtype() == compute_ && image_.hasContiguousRows()),
        blend_(kernels::blendKernels(byteSize(compute_))),
        down_(from_.height, to_.height, options),
        across_(from_.width, to_.width, options),
        columns_(std::clamp<uint64_t>(uint64_t{kTileColumns} * to_.width / from_.width, 1, kTileColumns)),
        pitch_(lanes_) {
    down_.convertWeights(compute_);
    across_.convertWeights(compute_);
    forEachPiece(to_.width, columns_,
                 [&](size_t column, size_t count) { pitch_ = std::max(pitch_, inputsOf(column, count)); });
  }

  // A line is a row of the result, in any plane.
  void run() const {
    const size_t lines = planes_.iterations() * to_.height;
    const size_t tiles = divideUp(to_.width, columns_);
    const size_t chunks = divideUp(lines, lanes_) * tiles;
    const int64_t staged = int64_t{down_.widest()} * (isPlain_ ? lanes_ : std::min(pitch_, kTileColumns));
    const Slots slots(chunks,
                      (((2 * int64_t{pitch_}) + columns_) * kBlendBytes) + (staged * byteSize(compute_)));
    const double cost = 0.1 * lines * ((1.0 * from_.width * (down_.widest() + 2)) + across_.weights.size());
    slots.run(chunks, cost, [&](size_t chunk, size_t slot) {
      const size_t line = chunk / tiles * lanes_;
      const size_t column = chunk % tiles * columns_;
      runTile(line, std::min(lanes_, lines - line), column, std::min(columns_, to_.width - column),
              slots.data(slot));
    });
  }

 private:
  [[nodiscard]] size_t inputsOf(size_t column, size_t count) const {
    return across_.taps()[column + count - 1].end() - across_.taps()[column].first;
  }

  void runTile(size_t line, size_t lines, size_t column, size_t columns, std::byte* scratch) const {
    const size_t origin = across_.taps()[column].first;
    const size_t inputs = inputsOf(column, columns);
    const Matrix blended = Matrix::dense(scratch, compute_, pitch_);
    const Matrix sideBySide = Matrix::dense(blended.at(lanes_, 0).data, compute_, lanes_);
    const Matrix results = sideBySide.at(pitch_, 0);
    for (size_t i = 0; i < lines; ++i)
      blendDown(line + i, origin, inputs, blended.at(i, 0), results.at(columns_, 0).data);
    copyMatrix(blended, sideBySide.transposed(), lines, inputs);
    const Matrix weights = Matrix::of(across_.weights).at(column, 0);
    blend_.across(sideBySide.data, origin, across_.taps() + column, weights.data, weights.rowStep,
                  results.data, columns);
    copyMatrix(results.transposed(), out_.at(line, column), lines, columns);
  }

  void blendDown(size_t line, size_t origin, size_t inputs, const Matrix& to, std::byte* spare) const {
    const size_t row = line % to_.height;
    const kernels::Taps taps = down_.taps()[row];
    const Matrix source = image_.movedBy(planes_.offsets(line / to_.height)[0]).at(taps.first, origin);
    const std::byte* weights = Matrix::of(down_.weights).at(row, 0).data;
    forEachPiece(inputs, isPlain_ ? inputs : kTileColumns, [&](size_t start, size_t length) {
      // A short last piece goes back over the one before it.
      const size_t width = std::max(length, lanes_);
      start = std::min(start, std::max(inputs, width) - width);
      Matrix part = source.at(0, start);
      if (!isPlain_ || inputs < lanes_) {
        part = Matrix::dense(spare, compute_, width);
        copyMatrix(source.at(0, start), part, taps.count, std::min(width, inputs));
      }
      blend_.down(part.data, part.rowStep, weights, taps.count, to.at(0, start).data, width * to.columnStep);
    });
  }

  Sides from_;
  Sides to_;
  DType compute_;
  size_t lanes_;
  Matrix image_;
  Matrix out_;
  LoopNest planes_;
  bool isPlain_;
  const kernels::BlendKernels& blend_;
  Filter down_;
  Filter across_;
  size_t columns_;  // Of a tile's results,
  size_t pitch_;    // and the most of its inputs.
};

}  // namespace

void resampleFloats(const Tensor& out, const Tensor& x, const ResizeOptions& options) {
  FloatResampler(out, x, options).run();
}

void resampleNearest(const Tensor& out, const Tensor& x) {
  const Sides from(x);
  const Sides to(out);
  // PyTorch's float32 steps, which can land just short of a whole number. Past 2^24 they would skip
  // positions.
  const auto sourceOf = [](size_t i, size_t inputs, size_t results) -> size_t {
    if (std::max(inputs, results) > 1 << 24) return uint64_t{i} * inputs / results;
    return std::min<size_t>(
        static_cast<float>(i) * (static_cast<float>(inputs) / static_cast<float>(results)), inputs - 1);
  };
  const Scratch columns(int64_t{4} * to.width);
  for (size_t i = 0; i < to.width; ++i) columns.data<uint32_t>()[i] = sourceOf(i, from.width, to.width);
  const Matrix image = Matrix::of(x);
  const Matrix results = Matrix::dense(out.data(), out.dtype(), to.width);
  const LoopNest planes(x.shape(), {&x}, 2);
  parallelPieces(out.size() / to.width, 8192 / to.width, 0.5 * to.width, [&](size_t first, size_t count) {
    const std::byte* previous = nullptr;
    for (size_t line = first; line < first + count; ++line) {
      const size_t row = sourceOf(line % to.height, from.height, to.height);
      std::byte* source = image.movedBy(planes.offsets(line / to.height)[0]).at(row, 0).data;
      if (source == previous) {
        copyMatrix(results.at(line - 1, 0), results.at(line, 0), 1, to.width);
      } else {
        kernels::gatherGrid({source, 0, 0}, {columns.data(), 0, 4}, image.columnStep,
                            results.at(line, 0).grid(), 1, to.width, byteSize(x.dtype()));
      }
      previous = source;
    }
  });
}

}  // namespace ht
