#include "ops/compare.h"

#include <algorithm>
#include <atomic>

#include "drivers/difference.h"
#include "drivers/map.h"
#include "kernels/binary.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Fills the predicate's inputs from a block of each operand, with a block of room for each.
using Stager = FunctionRef<void(const Matrix*, size_t, size_t, Block*, const void**)>;

bool holdsEverywhere(kernels::MapKernel predicate, const Tensor& a, const Tensor& b, Stager stageInputs) {
  std::atomic<bool> everywhere = true;
  const Tensor* const operands[] = {&a, &b};
  forEachTile(operands, kCostly, [&](const Matrix* tiles, size_t rows, size_t columns) {
    Block blocks[3];
    forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
      if (!everywhere) return;
      const Matrix corners[] = {tiles[0].at(row, column), tiles[1].at(row, column)};
      const void* in[kernels::kMaxInputs];
      stageInputs(corners, height, width, blocks, in);
      predicate(in, &blocks[2], height * width);
      if (std::ranges::count(std::span(blocks[2].as<uint8_t>(), height * width), 0) > 0) everywhere = false;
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
  return holdsEverywhere(
      isText ? kernels::equalText : forType(kernels::kEqual, dtype), a, b,
      [&](const Matrix* from, size_t rows, size_t columns, Block* blocks, const void** in) {
        for (size_t i = 0; i < 2; ++i) in[i] = stage(from[i], rows, columns, dtype, &blocks[i]);
      });
}

bool allClose(const Tensor& a, const Tensor& b, double rtol, double atol) {
  a.requireNumeric();
  b.requireNumeric();
  Block tolerances[2];
  std::fill_n(tolerances[0].as<double>(), kBlockSize, rtol);
  std::fill_n(tolerances[1].as<double>(), kBlockSize, atol);
  return holdsEverywhere(
      forType(kernels::kIsClose, DType::kFloat64), broadcastTo(a, broadcastShapes(a.shape(), b.shape())), b,
      [&](const Matrix* from, size_t rows, size_t columns, Block* blocks, const void** in) {
        stageDifferences(from[0], from[1], rows, columns, blocks[0].as<double>());
        in[0] = &blocks[0];
        in[1] = stage(from[1], rows, columns, DType::kFloat64, &blocks[1]);
        in[2] = &tolerances[0];
        in[3] = &tolerances[1];
      });
}

}  // namespace ht
