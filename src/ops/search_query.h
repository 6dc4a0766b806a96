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

  // `values` and `prepared` each have room for paddedLength(length) floats, and outlive this.
  SearchQuery(const Matrix& query, size_t length, const Matrix& rows, Metric metric, float* values,
              float* prepared);

  // Whether score() reads the rows where they lie. If not, it needs a buffer to widen them into.
  [[nodiscard]] bool readsInPlace() const { return inPlace_; }

  void score(const Matrix& rows, size_t count, float* buffer, float* scores) const;

  // The best score that a row could have, given a float32 estimate of its dot product with values(), summed
  // in any order, and of its length. NaN if those say nothing.
  [[nodiscard]] float bound(float dot, float rowLength) const {
    if (metric_ == Metric::kDot) return dot + (slack_ * rowLength * norm_);
    if (metric_ == Metric::kCosine) return (dot / rowLength) + slack_;
    const float squares = (rowLength * rowLength) + (norm_ * norm_);
    return __builtin_sqrtf(squares - (2 * dot) - (2 * slack_ * squares));
  }

 private:
  [[nodiscard]] float scoreInFloat64(const Matrix& row) const;

  size_t length_;
  Metric metric_;
  kernels::Measure measure_ = kernels::Measure::kDot;
  bool inPlace_;
  const float* values_;  // Of unit length, for the cosine.
  const float* prepared_;
  float norm_;
  float slack_;
};

// Whether a float32 sum of squares has neither overflowed nor lost terms to underflow.
inline bool isSafeSumOfSquares(float sum) { return sum >= 1e-30F && sum <= 1e37F; }

}  // namespace ht
