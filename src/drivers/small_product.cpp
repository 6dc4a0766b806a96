#include "drivers/small_product.h"

#include <algorithm>

#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/small_products.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Deeper sums would be chains longer than longestChain() allows.
constexpr int64_t kDeepest = 16;
constexpr int64_t kMostOnTheRight = 64;

// Elements of each operand that are staged at a time.
constexpr size_t kStaged = 4 * kBlockSize;

// `factor` with the leading axes of `out`.
Tensor withBatchesOf(const Tensor& out, const Tensor& factor) {
  Dims shape = out.shape();
  std::copy_n(factor.shape().end() - 2, 2, shape.end() - 2);
  return broadcastTo(factor, shape);
}

}  // namespace

bool suitsSmallProducts(const Tensor& out, const Tensor& a, DType compute) {
  const int64_t depth = a.shape().back();
  return isFloat(compute) && depth <= kDeepest && depth * out.shape().back() <= kMostOnTheRight &&
         int64_t{out.size()} * depth <= kMaxElements;
}

void multiplySmallBatches(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias,
                          DType compute) {
  const auto depth = static_cast<size_t>(a.shape().back());
  const auto columns = static_cast<size_t>(out.shape().back());
  const size_t allRows = out.size() / columns;
  // Batches that share the right factor are just more rows.
  const bool isShared = b.size() == depth * columns;
  const size_t rows = isShared ? allRows : out.shape()[out.rank() - 2];
  const Tensor left = withBatchesOf(out, a);
  const Tensor right = isShared ? b : withBatchesOf(out, b);
  alignas(16) double biasRow[kMostOnTheRight + 2] = {};
  if (bias != nullptr) readRange(*bias, 0, columns, compute, biasRow);

  // A task is some whole products, or some rows of one.
  const size_t mostRows = kStaged / std::max(depth, columns);
  const size_t height = std::min(rows, mostRows);
  const size_t down = divideUp(rows, height);
  const size_t together = std::min(mostRows / height, kStaged / (depth * columns));
  const size_t products = allRows / rows;
  const size_t bytes = byteSize(compute);
  const auto liesReady = [&](const Tensor& x) { return x.dtype() == compute && x.isContiguous(); };
  // The kernel reads and writes up to a vector past a product, so only those with a next one can stay in
  // place.
  const auto multiply = [&](size_t first, size_t count, size_t top, bool haveNext) {
    alignas(16) std::byte buffers[3][(kStaged * 8) + 16];
    const size_t row = (first * rows) + top;
    const bool inPlace[] = {liesReady(left), haveNext && liesReady(right), haveNext && liesReady(out)};
    const kernels::SmallProducts part{
        .left = inPlace[0] ? offsetBy(left.data(), row * depth * bytes) : buffers[0],
        .right = inPlace[1] ? offsetBy(right.data(), first * depth * columns * bytes) : buffers[1],
        .bias = biasRow,
        .out = inPlace[2] ? offsetBy(out.data(), row * columns * bytes) : buffers[2],
        .count = count,
        .rows = std::min(height, rows - top),
        .depth = depth,
        .columns = columns};
    if (!inPlace[0]) readRange(left, row * depth, count * part.rows * depth, compute, buffers[0]);
    if (!inPlace[1]) {
      readRange(right, first * depth * columns, count * depth * columns, compute, buffers[1]);
      std::fill_n(buffers[1] + (count * depth * columns * bytes), 16, std::byte{0});
    }
    kernels::multiplySmall(part, computeOf(compute));
    if (!inPlace[2]) writeRange(out, row * columns, count * part.rows * columns, compute, buffers[2]);
  };
  parallelPieces(divideUp(products, together) * down, 1,
                 kCheap * std::min(together, products) * height * (depth + columns),
                 [&](size_t task, size_t /*one*/) {
                   const size_t first = task / down * together;
                   const size_t count = std::min(together, products - first);
                   // Three products are at least the rest of a vector.
                   const size_t ahead = count > 16 ? count - 3 : 0;
                   if (ahead > 0) multiply(first, ahead, 0, true);
                   multiply(first + ahead, count - ahead, task % down * height, false);
                 });
}

}  // namespace ht
