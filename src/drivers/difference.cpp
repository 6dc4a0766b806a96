#include "drivers/difference.h"

#include <algorithm>
#include <cstdint>

namespace ht {
namespace {

// Adds `sign` times what rounding to float64 takes off each element.
void addResidues(const Matrix& from, size_t rows, size_t columns, double sign, double* totals) {
  if (holds(DType::kFloat64, from.dtype)) return;
  Block block;
  const auto* bits = static_cast<const uint64_t*>(stage(from, rows, columns, from.dtype, &block));
  for (size_t i = 0; i < rows * columns; ++i) {
    // Each half is exact, and their sum is the rounded value.
    const auto upper = static_cast<uint32_t>(bits[i] >> 32);
    const double high = 0x1p32 * (from.dtype == DType::kInt64 ? double(int32_t(upper)) : double(upper));
    const double low = static_cast<uint32_t>(bits[i]);
    totals[i] += sign * ((high - (high + low)) + low);
  }
}

}  // namespace

void stageDifferences(const Matrix& a, const Matrix& b, size_t rows, size_t columns, double* out) {
  Block blocks[2];
  const auto* left = static_cast<const double*>(stage(a, rows, columns, DType::kFloat64, &blocks[0]));
  const auto* right = static_cast<const double*>(stage(b, rows, columns, DType::kFloat64, &blocks[1]));
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < rows * columns; ++i) out[i] = left[i] - right[i];
  addResidues(a, rows, columns, 1, out);
  addResidues(b, rows, columns, -1, out);
}

void mapDifferences(kernels::MapKernel kernel, Staged out, const Tensor& a, const Tensor& b) {
  const Tensor* const operands[] = {&out.tensor, &a, &b};
  forEachTile(operands, kCostly, [&](const Matrix* tiles, size_t rows, size_t columns) {
    Block differences;
    Block zeros;
    Block results;
    std::fill_n(zeros.as<double>(), std::min(rows * columns, kBlockSize), 0.0);
    const void* const in[] = {&differences, &zeros};
    forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
      stageDifferences(tiles[1].at(row, column), tiles[2].at(row, column), height, width,
                       differences.as<double>());
      kernel(in, &results, height * width);
      copyMatrix(Matrix::dense(&results, out.dtype, width), tiles[0].at(row, column), height, width);
    });
  });
}

}  // namespace ht
