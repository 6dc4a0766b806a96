#include "ops/compare.h"

#include <algorithm>
#include <atomic>

#include "drivers/difference.h"
#include "drivers/map.h"
#include "kernels/binary.h"
#include "tensor/views.h"

namespace ht {
namespace {

// The predicate takes both as `dtype`. With tolerances, their difference and those follow.
bool holdsEverywhere(kernels::MapKernel predicate, const Tensor& a, const Tensor& b, DType dtype,
                     const Block* tolerances = nullptr) {
  std::atomic<bool> everywhere = true;
  const Tensor* const operands[] = {&a, &b};
  forEachTile(operands, kCostly, [&](const Matrix* tiles, size_t rows, size_t columns) {
    Block blocks[3];
    Block results;
    forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
      if (!everywhere) return;
      const Matrix left = tiles[0].at(row, column);
      const Matrix right = tiles[1].at(row, column);
      const void* in[6] = {stage(left, height, width, dtype, &blocks[0]),
                           stage(right, height, width, dtype, &blocks[1])};
      if (tolerances != nullptr) {
        stageDifferences(left, right, height, width, blocks[2].as<double>());
        in[2] = &blocks[2];
        for (size_t i = 0; i < 3; ++i) in[3 + i] = &tolerances[i];
      }
      predicate(in, &results, height * width);
      if (std::ranges::count(std::span(results.as<uint8_t>(), height * width), 0) > 0) everywhere = false;
    });
  });
  return everywhere;
}

}  // namespace

bool equals(const Tensor& a, const Tensor& b) {
  const DType dtype = computeType(a.dtype());
  const bool isText = dtype == DType::kString;
  if (a.shape() != b.shape() || isText != (b.dtype() == DType::kString)) return false;
  if (dtype != computeType(b.dtype())) return allClose(a, b, 0, 0);
  return holdsEverywhere(isText ? kernels::equalText : forType(kernels::kEqual, dtype), a, b, dtype);
}

bool allClose(const Tensor& a, const Tensor& b, double rtol, double atol, bool equalNaN) {
  a.requireNumeric();
  b.requireNumeric();
  Block tolerances[3];
  std::fill_n(tolerances[0].as<double>(), kBlockSize, rtol);
  std::fill_n(tolerances[1].as<double>(), kBlockSize, atol);
  std::fill_n(tolerances[2].as<double>(), kBlockSize, equalNaN ? 1 : 0);
  return holdsEverywhere(forType(kernels::kIsClose, DType::kFloat64),
                         broadcastTo(a, broadcastShapes(a.shape(), b.shape())), b, DType::kFloat64,
                         tolerances);
}

}  // namespace ht
