#include "drivers/matrix.h"

namespace ht {
namespace {

// Below this, a conversion per row costs more than gathering rows into a block.
constexpr size_t kShortRow = 32;

void copyThroughBlocks(const Matrix& from, const Matrix& to, size_t rows, size_t columns, Rounding rounding) {
  Block gathered;
  Block converted;
  const auto copyBlock = [&](size_t row, size_t column, size_t height, size_t width) {
    const void* source = from.at(row, column).data;
    // Wider elements are turned over sooner.
    if (byteSize(from.dtype) < 4 && byteSize(to.dtype) >= 4 && from.transposed().isDense(width, height)) {
      convertRun(from.dtype, source, to.dtype, &converted, height * width, rounding);
      return kernels::copyGrid(Matrix::dense(&converted, to.dtype, height).transposed().grid(),
                               to.at(row, column).grid(), height, width, byteSize(to.dtype));
    }
    if (!from.isDense(height, width)) {
      kernels::copyGrid(from.at(row, column).grid(), Matrix::dense(&gathered, from.dtype, width).grid(),
                        height, width, byteSize(from.dtype));
      source = &gathered;
    }
    const Matrix target = to.at(row, column);
    const bool direct = to.isDense(height, width);
    convertRun(from.dtype, source, to.dtype, direct ? target.data : converted.bytes, height * width,
               rounding);
    if (direct) return;
    kernels::copyGrid(Matrix::dense(&converted, to.dtype, width).grid(), target.grid(), height, width,
                      byteSize(to.dtype));
  };
  forEachBlock(rows, columns, liesCrosswise(from) || liesCrosswise(to), copyBlock);
}

}  // namespace

Matrix Matrix::of(const Tensor& tensor) {
  const size_t rank = tensor.rank();
  return {tensor.data(), tensor.dtype(), rank > 1 ? tensor.step(rank - 2) : 0,
          rank > 0 ? tensor.step(rank - 1) : 0};
}

void copyMatrix(const Matrix& from, const Matrix& to, size_t rows, size_t columns, Rounding rounding) {
  if (rows == 0 || columns == 0) return;
  if (from.isDense(rows, columns) && to.isDense(rows, columns)) {
    convertRun(from.dtype, from.data, to.dtype, to.data, rows * columns, rounding);
  } else if (from.dtype == to.dtype && from.dtype != DType::kBool && !rounding.saturate) {
    kernels::copyGrid(from.grid(), to.grid(), rows, columns, byteSize(to.dtype));
  } else if (from.hasContiguousRows() && to.hasContiguousRows() && columns >= kShortRow) {
    for (size_t row = 0; row < rows; ++row) {
      convertRun(from.dtype, from.at(row, 0).data, to.dtype, to.at(row, 0).data, columns, rounding);
    }
  } else {
    copyThroughBlocks(from, to, rows, columns, rounding);
  }
}

const void* stage(const Matrix& from, size_t rows, size_t columns, DType dtype, void* buffer) {
  if (from.dtype == dtype && from.isDense(rows, columns)) return from.data;
  copyMatrix(from, Matrix::dense(buffer, dtype, columns), rows, columns);
  return buffer;
}

}  // namespace ht
