#include "drivers/streamed_product.h"

#include <algorithm>

#include "kernels/gemv.h"
#include "kernels/reduce.h"

namespace ht {
namespace {

void addTo(float* totals, const float* values, size_t count) {
  forType(kernels::kSum, DType::kFloat32).combine(totals, values, count);
}

// With several left rows, the right ones are taken in groups that stay in the cache between them.
constexpr size_t kCachedElements = 32768;

// Each result is a dot product with one row of `right`.
void streamDots(const Product& product, size_t k, size_t depth, bool inPlace, StreamedSpace& space) {
  const kernels::Stored stored = inPlace ? readAs(product.right.matrix()->dtype) : kernels::Stored::kFloat32;
  kernels::PreparedQuery queries[kMostStreamedRows];
  for (size_t row = 0; row < product.rows; ++row) {
    queries[row] =
        kernels::prepareQuery(space.left[row], depth, stored, kernels::Measure::kDot, space.left[row]);
  }
  // The kernels take 2, 3, 4 or 6 at a time.
  const size_t cached = kCachedElements / depth;
  const size_t group = !inPlace ? cached : product.rows == 1 ? product.columns : roundUp(cached, 12);
  forEachPiece(product.columns, group, [&](size_t column, size_t count) {
    const kernels::StoredRows rows =
        storedRows(product.right, {product.firstRight + column, count, k, depth}, inPlace, space.widened);
    for (size_t row = 0; row < product.rows; ++row) {
      kernels::measureRows(rows, queries[row], space.partial, nullptr);
      addTo(space.totals[row] + column, space.partial, count);
    }
  });
}

// The results are a weighted sum of the columns of `right`, which lie along memory.
void streamSums(const Product& product, size_t k, size_t depth, bool inPlace, StreamedSpace& space) {
  const Matrix columns = product.right.matrix()->at(product.firstRight, k).transposed();
  // The groups fix the order of the sum, so their size cannot depend on how the columns were split.
  constexpr size_t kMostRows = 64;
  const size_t group = std::min(kernels::longestChain(product.depth) & ~size_t{3}, kMostRows);
  const size_t width = inPlace ? product.columns : std::size(space.widened) / kMostRows;
  forEachPiece(depth, group, [&](size_t first, size_t count) {
    forEachPiece(product.columns, width, [&](size_t column, size_t length) {
      const kernels::StoredRows rows =
          storedRows(columns.at(first, column), count, length, inPlace, space.widened);
      for (size_t row = 0; row < product.rows; ++row) {
        kernels::combineRows(rows, space.left[row] + first, space.partial);
        addTo(space.totals[row] + column, space.partial, length);
      }
    });
  });
}

}  // namespace

void multiplyStreamed(const Product& product, StreamedSpace& space) {
  static_assert(StreamedSpace::kColumns <= kernels::kLongestCombinedRow);
  static_assert(kCachedElements <= sizeof(space.widened) / sizeof(float));
  const Matrix totals = Matrix::dense(space.totals, DType::kFloat32, StreamedSpace::kColumns);
  copyBias(product, totals, product.rows);
  const Matrix* right = product.right.matrix();
  const bool sums =
      right != nullptr && right->transposed().hasContiguousRows() && !right->hasContiguousRows();
  forEachPiece(product.depth, StreamedSpace::kDepth, [&](size_t done, size_t depth) {
    const size_t k = product.firstTerm + done;
    product.left.copy({product.firstLeft, product.rows, k, depth},
                      Matrix::dense(space.left, DType::kFloat32, StreamedSpace::kDepth));
    const bool inPlace = right != nullptr && canStream(sums ? right->transposed() : *right);
    (sums ? streamSums : streamDots)(product, k, depth, inPlace, space);
  });
  copyMatrix(totals, product.out, product.rows, product.columns);
}

}  // namespace ht
