#include "ops/compare.h"

#include <algorithm>
#include <atomic>

#include "drivers/map.h"
#include "kernels/binary.h"
#include "tensor/views.h"

namespace ht {
namespace {

// `in` holds the predicate's further inputs from position 2 on.
bool holdsEverywhere(kernels::MapKernel predicate, const Tensor& a, const Tensor& b, DType dtype,
                     std::array<const void*, 4> in = {}) {
  std::atomic<bool> holds = true;
  const Tensor* const operands[] = {&a, &b};
  forEachTile(operands, kCostly, [&](const Matrix* tiles, size_t rows, size_t columns) {
    Block blocks[3];
    auto inputs = in;
    forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
      if (!holds) return;
      for (size_t i = 0; i < 2; ++i)
        inputs[i] = stage(tiles[i].at(row, column), height, width, dtype, &blocks[i]);
      predicate(inputs.data(), &blocks[2], height * width);
      if (std::ranges::count(std::span(blocks[2].as<uint8_t>(), height * width), 0) > 0) holds = false;
    });
  });
  return holds;
}

bool equalAs(DType dtype, const Tensor& a, const Tensor& b) {
  return holdsEverywhere(forType(kernels::kEqual, dtype), a, b, dtype);
}

}  // namespace

bool equals(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape()) return false;
  if (a.dtype() == DType::kString || b.dtype() == DType::kString) {
    return a.dtype() == b.dtype() && holdsEverywhere(kernels::equalText, a, b, DType::kString);
  }
  const DType left = computeType(a.dtype());
  const DType right = computeType(b.dtype());
  if (left == right) return equalAs(left, a, b);
  // No one type holds both: float64 tells signs and fractions apart, and a 64-bit integer the last digits.
  const DType integer = left == DType::kUint64 || right == DType::kUint64 ? DType::kUint64 : DType::kInt64;
  return equalAs(DType::kFloat64, a, b) && ((isFloat(left) && isFloat(right)) || equalAs(integer, a, b));
}

bool allClose(const Tensor& a, const Tensor& b, double rtol, double atol) {
  a.requireNumeric();
  b.requireNumeric();
  Block tolerances[2];
  std::fill_n(tolerances[0].as<double>(), kBlockSize, rtol);
  std::fill_n(tolerances[1].as<double>(), kBlockSize, atol);
  return holdsEverywhere(forType(kernels::kIsClose, DType::kFloat64),
                         broadcastTo(a, broadcastShapes(a.shape(), b.shape())), b, DType::kFloat64,
                         {nullptr, nullptr, &tolerances[0], &tolerances[1]});
}

}  // namespace ht
