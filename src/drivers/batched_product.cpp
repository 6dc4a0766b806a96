#include "drivers/batched_product.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "drivers/copy.h"
#include "drivers/loop_nest.h"
#include "drivers/product.h"
#include "drivers/small_product.h"
#include "kernels/gemm.h"

namespace ht {
namespace {

// Per multiply-add, roughly.
constexpr double kPackedNanoseconds = 0.05;
constexpr double kStreamedNanoseconds = 0.08;

struct Split {
  size_t height;
  size_t width;
};

// Several parts per thread even out the finish; smaller ones repeat more of the packing.
Split splitFor(const Product& product, Method method, size_t batches) {
  // The other methods read `right` in long runs, which narrow parts would cut short.
  const size_t wanted = divideUp((method == Method::kPacked ? 4 : 2) * threadCount(), batches);
  const size_t down = method == Method::kPacked ? divideUp(product.rows, kBlockRows) : 1;
  const size_t across =
      std::max(divideUp(wanted, down), method == Method::kPacked ? product.columns / kBlockColumns : 1);
  const size_t width = roundUp(divideUp(product.columns, across), kPackedColumns);
  size_t height = divideUp(product.rows, down);
  if (method == Method::kPacked) {
    const size_t moreDown =
        std::min(divideUp(wanted, divideUp(product.columns, width)), divideUp(product.rows, 64));
    height = roundUp(divideUp(product.rows, std::max(down, moreDown)), kernels::kTileRows);
  }
  return {.height = height, .width = width};
}

}  // namespace

void multiplyEach(const Product& first, Method method, size_t count, ProductSource source) {
  const size_t rows = first.rows;
  const size_t columns = first.columns;
  const bool waitsForMemory = method != Method::kPacked && rows <= kMostStreamedRows;
  const double cost =
      (waitsForMemory ? kStreamedNanoseconds : kPackedNanoseconds) * count * rows * columns * first.depth;
  const auto [height, width] = isWorthSharing(cost) ? splitFor(first, method, count) : Split{rows, columns};
  const size_t across = divideUp(columns, width);
  const size_t down = divideUp(rows, height);
  reserveWorkspaces();
  parallelFor(count * down * across, cost, [&](size_t chunk, size_t thread) {
    const size_t column = chunk % across * width;
    const size_t row = chunk / across % down * height;
    source(chunk / across / down, [&](const Product& whole) {
      multiply(whole.part(row, column, std::min(height, rows - row), std::min(width, columns - column)),
               method, thread);
    });
  });
}

void multiplyBatches(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias, DType compute) {
  if (out.empty()) return;
  if (a.empty()) return copyElements(out, bias != nullptr ? *bias : scalarTensor(0, out.dtype()));
  if (suitsSmallProducts(out, a, compute)) return multiplySmallBatches(out, a, b, bias, compute);
  Matrix left = Matrix::of(a);
  Matrix right = Matrix::of(b).transposed();
  Matrix results = Matrix::of(out);
  auto rows = static_cast<size_t>(out.shape()[out.rank() - 2]);
  auto columns = static_cast<size_t>(out.shape().back());
  const auto depth = static_cast<size_t>(a.shape().back());
  LoopNest batches(out.shape(), {&a, &b, &out}, 2);

  // Batches that share the right operand and follow one another are just more rows.
  if (batches.depth() > 0) {
    const LoopNest::Loop inner = batches[batches.depth() - 1];
    if (rows == 1 && inner.steps[1] == 0) {
      left.rowStep = inner.steps[0];
      results.rowStep = inner.steps[2];
    }
    if (inner.steps[1] == 0 && inner.steps[0] == left.rowStep * rows &&
        inner.steps[2] == results.rowStep * rows) {
      rows *= batches.takeInner().size;
    }
  }
  // With few columns, it is the left operand that should be streamed.
  const bool swapped = bias == nullptr && columns <= kMostStreamedRows && columns < rows;
  if (swapped) {
    std::swap(left, right);
    std::swap(rows, columns);
    results = results.transposed();
  }

  const Matrix biasRow = bias != nullptr ? Matrix::of(*bias) : Matrix{};
  const MatrixRows firstLeft(left);
  const MatrixRows firstRight(right);
  const Product first{firstLeft, firstRight, results, biasRow, compute, rows, columns, depth};
  multiplyEach(first, methodFor(first), batches.iterations(), [&](size_t batch, ProductUse use) {
    const Offsets offsets = batches.offsets(batch);
    const MatrixRows batchLeft(left.movedBy(offsets[swapped ? 1 : 0]));
    const MatrixRows batchRight(right.movedBy(offsets[swapped ? 0 : 1]));
    use({batchLeft, batchRight, results.movedBy(offsets[2]), biasRow, compute, rows, columns, depth});
  });
}

}  // namespace ht
