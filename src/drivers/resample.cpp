#include "drivers/resample.h"

#include <algorithm>

#include "drivers/loop_nest.h"
#include "drivers/map.h"
#include "drivers/matrix.h"
#include "drivers/slots.h"

namespace ht {

using kernels::kBlendBytes;
using kernels::Taps;

// Rows are blended first, straight from the image. Enough of them to fill the vectors are then laid side by
// side, so that the second pass is the same sum whatever its number of taps.
void resampleFloats(const Tensor& out, const Tensor& x, const ResizeOptions& options) {
  constexpr size_t kTileColumns = 256;
  const Sides from(x);
  const Sides to(out);
  const DType compute = computeType(out.dtype());
  const size_t bytes = byteSize(compute);
  const size_t lanes = kBlendBytes / bytes;
  Filter down(from.height, to.height, options);
  Filter across(from.width, to.width, options);
  down.convertWeights(compute);
  across.convertWeights(compute);
  const kernels::BlendKernels& blend = kernels::blendKernels(bytes);

  const size_t columns = std::clamp<size_t>(uint64_t{kTileColumns} * to.width / from.width, 1, kTileColumns);
  const size_t tiles = divideUp(to.width, columns);
  const auto inputsOf = [&](size_t column, size_t count) {
    return across.taps()[column + count - 1].end() - across.taps()[column].first;
  };
  size_t pitch = lanes;
  forEachPiece(to.width, columns,
               [&](size_t column, size_t count) { pitch = std::max(pitch, inputsOf(column, count)); });
  const Matrix image = Matrix::of(x);
  const bool isPlain = x.dtype() == compute && image.hasContiguousRows();
  const int64_t stagedBytes =
      int64_t{down.widest()} * (isPlain ? lanes : std::min(pitch, kTileColumns)) * bytes;

  const LoopNest planes(x.shape(), {&x}, 2);
  const size_t lines = out.size() / to.width;
  const size_t chunks = divideUp(lines, lanes) * tiles;
  const Slots slots(chunks, ((2 * int64_t{pitch} + columns) * kBlendBytes) + stagedBytes);
  const double cost = 0.1 * lines * ((1.0 * from.width * (down.widest() + 2)) + across.weights.size());
  slots.run(chunks, cost, [&](size_t chunk, size_t slot) {
    const size_t column = chunk % tiles * columns;
    const size_t count = std::min(columns, to.width - column);
    const size_t origin = across.taps()[column].first;
    const size_t inputs = inputsOf(column, count);
    const size_t first = chunk / tiles * lanes;
    const size_t rows = std::min(lanes, lines - first);
    const Matrix blended = Matrix::dense(slots.data(slot), compute, pitch);
    const Matrix sideBySide = Matrix::dense(blended.at(lanes, 0).data, compute, lanes);
    const Matrix results = sideBySide.at(pitch, 0);
    for (size_t i = 0; i < rows; ++i) {
      const size_t row = (first + i) % to.height;
      const Taps taps = down.taps()[row];
      const Matrix source = image.movedBy(planes.offsets((first + i) / to.height)[0]).at(taps.first, origin);
      const size_t piece = isPlain ? inputs : kTileColumns;
      forEachPiece(inputs, piece, [&](size_t start, size_t length) {
        // A short last piece goes back over the one before it.
        const size_t width = std::max(length, lanes);
        start = std::min(start, std::max(inputs, width) - width);
        Matrix part = source.at(0, start);
        if (!isPlain || inputs < lanes) {
          part = Matrix::dense(results.at(columns, 0).data, compute, width);
          copyMatrix(source.at(0, start), part, taps.count, std::min(width, inputs));
        }
        blend.down(part.data, part.rowStep, Matrix::of(down.weights).at(row, 0).data, taps.count,
                   blended.at(i, start).data, width * bytes);
      });
    }
    copyMatrix(blended, sideBySide.transposed(), rows, inputs);
    const Matrix weights = Matrix::of(across.weights).at(column, 0);
    blend.across(sideBySide.data, origin, across.taps() + column, weights.data, weights.rowStep, results.data,
                 count);
    copyMatrix(results.transposed(), Matrix::dense(out.data(), out.dtype(), to.width).at(first, column), rows,
               count);
  });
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
