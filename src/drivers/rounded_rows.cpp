#include "drivers/rounded_rows.h"

#include <algorithm>
#include <bit>

#include "drivers/product.h"

namespace ht {
namespace {

using kernels::kIntegerTileRows;
using kernels::kTileWords;

// A batch stays in the L2 cache while every panel of weights passes through L1. Each batch unpacks the
// weights again, so it cannot be very small.
constexpr int64_t kBatchBytes = 384 << 10;
constexpr int64_t kLeastRows = 32;

size_t capacityFor(size_t rows, int64_t rowBytes) {
  const int64_t fitting = kBatchBytes / (kTileWords * rowBytes) * kIntegerTileRows;
  return evenPiece(rows, std::clamp<int64_t>(fitting, kLeastRows, RoundedRows::kMostRows), kIntegerTileRows);
}

}  // namespace

RoundedRows::RoundedRows(const kernels::IntegerKernels& kernels, size_t rows, size_t length)
    : kernels_(kernels),
      length_(length),
      rowBytes_(((int64_t{length / kernels.grouping.length} * kernels.grouping.activationBytes()) + 15) / 16 *
                16),
      capacity_(capacityFor(rows, rowBytes_)),
      memory_(rowBytes_ * (rows <= kMostApart
                               ? rows
                               : kIntegerTileRows + (kTileWords * divideUp(capacity_, kIntegerTileRows)))) {}

void RoundedRows::round(const Matrix& x, size_t rows) {
  forEachPiece(rows, kIntegerTileRows, [&](size_t first, size_t height) {
    for (size_t i = 0; i < height; ++i) isExtreme_[first + i] = !roundRow(x.at(first + i, 0), apart(i));
    if (rows > kMostApart) kernels::makeTile(apart(0), height, rowBytes_, tile(first));
  });
}

std::byte* RoundedRows::tile(size_t row, size_t group) const {
  const size_t before = (row / kIntegerTileRows * rowBytes_) + (group * kernels_.grouping.activationBytes());
  return offsetBy(apart(kIntegerTileRows), kTileWords * before);
}

// Tells whether the row suits the kernels.
bool RoundedRows::roundRow(const Matrix& row, std::byte* to) const {
  const kernels::Grouping grouping = kernels_.grouping;
  uint32_t largest = 0;
  forEachPiece(length_, kBlockSize, [&](size_t start, size_t count) {
    alignas(16) float buffer[kBlockSize];
    const float* values = stageRow(row.at(0, start), count, DType::kFloat32, buffer);
    largest = std::max(largest, kernels_.round(grouping, values, count, to));
    to += count / grouping.length * grouping.activationBytes();
  });
  return largest == 0 || (largest >= std::bit_cast<uint32_t>(kernels::kLeastRounded) &&
                          largest <= std::bit_cast<uint32_t>(kernels::kGreatestRounded));
}

}  // namespace ht
