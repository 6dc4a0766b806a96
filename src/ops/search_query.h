#pragma once

#include <cstddef>

#include "drivers/matrix.h"
#include "kernels/gemv.h"
#include "ops/search.h"

namespace ht {

// One query of a search, and how it scores rows. A score is the metric's own value.
class SearchQuery {
 public:
  // Rows that score() takes at a time.
  static constexpr size_t kMostRows = 1024;

  // Whether such rows and queries are scored in float64: float32 would round them, or they are too long for
  // it.
  static bool isWide(DType rows, DType queries, size_t length);

  // `values` and `prepared` each have room for paddedLength(length) floats, or `prepared` for as many doubles
  // if the search is wide. They outlive this.
  SearchQuery(const Matrix& query, size_t length, const Matrix& rows, Metric metric, float* values,
              std::byte* prepared);

  // Whether rows are read where they lie. If not, scoring needs a buffer to widen them into.
  [[nodiscard]] bool readsInPlace() const { return inPlace_; }

  // Not for a wide search.
  void score(const Matrix& rows, size_t count, float* buffer, float* scores) const;

  [[nodiscard]] double scoreOne(const Matrix& row, float* buffer) const;

  // The best score that a row could have, given a float32 estimate of its dot product with the query, summed
  // in any order, and of its length. NaN if those say nothing.
  [[nodiscard]] float bound(float dot, float rowLength) const {
    if (metric_ == Metric::kDot) return dot + (slack_ * rowLength * norm_);
    if (metric_ == Metric::kCosine) return (dot / rowLength) + slack_;
    const float squares = (rowLength * rowLength) + (norm_ * norm_);
    return __builtin_sqrtf(squares - (2 * dot) - (2 * slack_ * squares));
  }

 private:
  [[nodiscard]] double scoreInFloat64(const Matrix& row) const;

  size_t length_;
  Metric metric_;
  kernels::Measure measure_ = kernels::Measure::kDot;
  bool isWide_;
  bool inPlace_ = false;
  Matrix values_;  // Of unit length, for the cosine.
  const float* prepared_ = nullptr;
  float norm_;
  float slack_;
};

// Whether a float32 sum of squares has neither overflowed nor lost terms to underflow.
inline bool isSafeSumOfSquares(float sum) { return sum >= 1e-30F && sum <= 1e37F; }

}  // namespace ht
