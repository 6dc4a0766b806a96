#include "ops/put.h"

#include "drivers/copy.h"
#include "drivers/loop_nest.h"
#include "drivers/matrix.h"
#include "kernels/binary.h"
#include "ops/convert.h"
#include "ops/gather.h"

namespace ht {
namespace {

void addMatrix(const Matrix& from, const Matrix& to, size_t rows, size_t columns) {
  const DType wide = computeType(to.dtype);
  Block blocks[3];
  forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
    const void* const terms[] = {stage(to.at(row, column), height, width, wide, &blocks[0]),
                                 stage(from.at(row, column), height, width, wide, &blocks[1])};
    forType(kernels::kAdd, wide)(terms, &blocks[2], height * width);
    copyMatrix(Matrix::dense(&blocks[2], wide, width), to.at(row, column), height, width);
  });
}

// Writes a matrix in row-major order, with each element a further position times `step` away.
void putMatrix(const Matrix& from, const Matrix& positions, size_t step, const Matrix& to, size_t rows,
               size_t columns, bool accumulate) {
  constexpr size_t kLongRow = 16;
  const DType dtype = to.dtype;
  const size_t run = positions.columnStep == 0 ? columns : 1;
  if (run < kLongRow && (!accumulate || dtype == computeType(dtype))) {
    Block block;
    return forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
      const void* values = stage(from.at(row, column), height, width, dtype, &block);
      const kernels::Grid chosen = positions.at(row, column).grid();
      const kernels::Grid origins = to.at(row, column).grid();
      if (accumulate)
        return forType(kernels::kScatterAdd, dtype)(values, chosen, step, origins, height, width);
      kernels::scatterGrid(values, chosen, step, origins, height, width, byteSize(dtype));
    });
  }
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; column += run) {
      const Matrix place =
          to.at(row, column).movedBy(*reinterpret_cast<uint32_t*>(positions.at(row, column).data) * step);
      accumulate ? addMatrix(from.at(row, column), place, 1, run)
                 : copyMatrix(from.at(row, column), place, 1, run);
    }
  }
}

}  // namespace

void put(const Tensor& target, const Tensor& indices, const Tensor& values, size_t axis, bool accumulate,
         bool alongAxis) {
  target.requireWritable();
  requireConvertible(values.dtype(), target.dtype());
  const Choice choice = (alongAxis ? chooseElements : chooseSlices)(target, indices, axis);
  const Dims& shape = choice.origins.shape();
  const Tensor source = broadcastSource(target.mayOverlap(values) ? scratchCopy(values) : values, shape);
  if (source.empty()) return;

  const Tensor* const operands[] = {&source, &choice.positions, &choice.origins};
  LoopNest nest(shape, operands);
  LoopNest::Loop columns = nest.takeInner();
  LoopNest::Loop rows = nest.takeInner();
  // Each column is a slice of its own, so their order is free, and the target's layout decides.
  if (rows.size > 1 && columns.steps[2] > std::max(rows.steps[2], choice.step)) std::swap(rows, columns);
  for (size_t part = 0; part < nest.iterations(); ++part) {
    const Offsets offsets = nest.offsets(part);
    const auto matrixOf = [&](size_t i) {
      return Matrix{offsetBy(operands[i]->data(), offsets[i]), operands[i]->dtype(), rows.steps[i],
                    columns.steps[i]};
    };
    putMatrix(matrixOf(0), matrixOf(1), choice.step, matrixOf(2), rows.size, columns.size, accumulate);
  }
}

}  // namespace ht
