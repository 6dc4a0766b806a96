#include "drivers/cached_head.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/attention.h"
#include "kernels/gemm.h"
#include "kernels/reduce.h"
#include "kernels/rows.h"

namespace ht {
namespace {

using kernels::kShortFloat16Scale;

// Rows that stay in the L1 cache while each query has its turn.
constexpr size_t kTileRows = 32;
constexpr size_t kFetchedRows = 8 * kTileRows;

// Also when such rows are widened first, so that either way gives the same bits.
bool isSplit(const CachedHead& head) { return head.rows.dtype != DType::kFloat32; }

bool canReadShort(const Matrix& rows) {
  return rows.dtype == DType::kFloat16 && rows.hasContiguousRows() &&
         kernels::readsShort(kernels::Stored::kFloat16);
}

// Gives false if reading float16 the short way misread it.
bool stream(const CachedHead& head, bool isValues, bool isShort, float* vectors) {
  alignas(64) float widened[kTileRows * CachedHead::kLargestSize];
  const DType dtype = head.rows.dtype;
  const bool inPlace =
      isShort || (head.rows.hasContiguousRows() && (dtype == DType::kFloat32 || dtype == DType::kBFloat16));
  if (isValues) std::fill_n(vectors, head.queries * head.size, 0.0F);
  for (size_t start = 0; start < head.count; start += kTileRows) {
    const size_t count = std::min(kTileRows, head.count - start);
    Matrix rows = head.rows.at(start, 0);
    if (!inPlace) {
      const Matrix stored = std::exchange(rows, Matrix::dense(widened, DType::kFloat32, head.size));
      copyMatrix(stored, rows, count, head.size);
      if (isSplit(head)) kernels::splitOrder(widened, count * head.size);
    } else if (isValues && start % kFetchedRows == 0) {
      // The kernel reads down the columns, which the processor does not foresee.
      kernels::fetchRows(rows.data, rows.rowStep, std::min(kFetchedRows, head.count - start),
                         head.size * rows.columnStep);
    }
    const kernels::AttentionTile tile{{rows.data, readAs(rows.dtype), rows.rowStep, count, head.size},
                                      head.queries,
                                      vectors,
                                      head.scores + start,
                                      head.scoreStep};
    if (!(isValues ? kernels::addValues : kernels::scoreKeys)(tile)) return false;
  }
  return true;
}

// Tries the short way if it may, with the other factor scaled up to make good what that takes off.
void run(const CachedHead& head, bool isValues, bool mayScale, float* vectors) {
  const auto scaleFactors = [&](float scale) {
    for (size_t row = 0; row < head.queries; ++row) {
      kernels::scaleScores<float>(
          isValues ? head.scores + (row * head.scoreStep) : vectors + (row * head.size),
          isValues ? head.count : head.size, scale, nullptr);
    }
  };
  if (mayScale && canReadShort(head.rows)) {
    scaleFactors(kShortFloat16Scale);
    if (stream(head, isValues, true, vectors)) return;
    scaleFactors(1 / kShortFloat16Scale);
  }
  stream(head, isValues, false, vectors);
}

}  // namespace

bool CachedHead::suits(size_t size) {
  return size > 0 && size <= kLargestSize && size % kernels::kAttentionStep == 0;
}

void CachedHead::score(float* vectors) const {
  constexpr auto kMostScaled = std::bit_cast<uint32_t>(0x1p127F / kShortFloat16Scale);
  if (isSplit(*this)) kernels::splitOrder(vectors, queries * size);
  run(*this, false, !kernels::anyMagnitudeAbove(vectors, queries * size, sizeof(float), kMostScaled),
      vectors);
}

void CachedHead::combine(float* results) const {
  run(*this, true, true, results);
  if (isSplit(*this)) kernels::mergeOrder(results, queries * size);
}

}  // namespace ht
