#include "drivers/short_product.h"

#include <algorithm>

namespace ht {
namespace {

using kernels::kShortStep;
using kernels::kStripRows;

// The left factor is read again for each pair of strips, so it must stay in the L2 cache.
constexpr size_t kMostLeftValues = 128 << 10;

bool readsInPlace(const Matrix* right) {
  return right != nullptr && (right->dtype == DType::kFloat32 || right->dtype == DType::kBFloat16 ||
                              right->dtype == DType::kFloat16);
}

// Copies a range as float32, with zeros up to the kernel's next step.
[[gnu::noinline]] void copyPadded(const RowSource& source, const RowRange& range, float* to,
                                  size_t rowLength) {
  const size_t lastStep = roundUp(range.depth, kShortStep) - kShortStep;
#pragma clang loop unroll(disable)
  for (size_t row = 0; row < range.rows; ++row)
    std::fill_n(to + (row * rowLength) + lastStep, kShortStep, 0.0F);
  source.copy(range, Matrix::dense(to, DType::kFloat32, rowLength));
}

}  // namespace

bool suitsShort(const Product& product) {
  const Matrix* right = product.right.matrix();
  if (right != nullptr && !right->hasContiguousRows()) return false;
  const bool inPlace = readsInPlace(right);
  // Copying floats only to pad them costs as much as packing.
  if (inPlace && product.depth % kShortStep != 0) return false;
  // Streaming reads the right factor again for each row, but spares it the widening.
  size_t fewest = kernels::kLowestTile + (inPlace && right->dtype != DType::kFloat16 ? 0 : 2);
  if (!inPlace && right != nullptr && canStream(*right)) fewest = kMostStreamedRows + 1;
  // Deep rows crowd the L1 cache, which a low tile feels most.
  if (product.depth > kernels::kShortDepth / 2) fewest = std::max(fewest, kernels::kLowestTile + 1);
  // The lanes of each result must be added up, which in a shallow product soon costs more than packing.
  const size_t most = std::min(ShortSpace::kRows, product.depth / 5);
  return product.depth >= (inPlace ? 128 : 256) && product.depth <= kernels::kShortDepth &&
         product.rows >= fewest && product.rows <= most && product.rows * product.depth <= kMostLeftValues;
}

void multiplyShort(const Product& product, ShortSpace& space) {
  const bool direct = product.out.dtype == DType::kFloat32 && product.out.hasContiguousRows();
  const Matrix totals = direct ? product.out : Matrix::dense(space.totals, DType::kFloat32, product.columns);
  copyBias(product, Matrix::dense(space.bias, DType::kFloat32, 0), 1);
  const size_t term = product.firstTerm;
  const size_t depth = product.depth;
  copyPadded(product.left, {product.firstLeft, product.rows, term, depth}, *space.left,
             std::size(*space.left));

  const size_t length = roundUp(depth, kShortStep);
  const Matrix* right = product.right.matrix();
  const bool inPlace = readsInPlace(right);
  const kernels::Stored stored = readAs(inPlace ? right->dtype : DType::kFloat32);
  // Four lanes share the terms.
  const size_t chain = evenPiece(length / 4, kernels::longestChain(depth), 1);
  kernels::ShortProduct pair{
      .left = space.left, .rows = product.rows, .strips = {}, .outStep = totals.rowStep, .chain = chain};

  // The strips lie far apart, so that each is one stream that the processor fetches ahead while it
  // multiplies. Two neighbouring rows at a time take up to half as long again from memory.
  const size_t half = roundUp(divideUp(product.columns, 2), kStripRows);
  for (size_t first = 0; first < half; first += kStripRows) {
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < 2; ++i) {
      const size_t column = std::min(first + (i * half), product.columns);
      const size_t count = std::min(kStripRows, product.columns - column);
      const size_t row = product.firstRight + column;
      float* buffer = space.widened[i];
      if (!inPlace && count > 0) copyPadded(product.right, {row, count, term, depth}, buffer, length);
      const Matrix rows = inPlace ? right->at(row, term) : Matrix::dense(buffer, DType::kFloat32, length);
      pair.strips[i] = {.right = {rows.data, stored, rows.rowStep, count, length},
                        .bias = space.bias + column,
                        .out = reinterpret_cast<float*>(totals.at(0, column).data),
                        .isFollowed = column + count < product.columns};
    }
    kernels::multiplyShort(pair, space.widened);
  }
  if (!direct) copyMatrix(totals, product.out, product.rows, product.columns);
}

}  // namespace ht
