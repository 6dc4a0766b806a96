#pragma once

#include <cmath>
#include <cstddef>

#include "drivers/matrix.h"
#include "kernels/gemv.h"
#include "ops/search.h"
#include "ops/search_table.h"

namespace ht {

// One query of a search, and how it scores rows. A score is the metric's own value.
class SearchQuery {
 public:
  // Whether the rows are scored in float64: float32 would round them or the queries, or they are too long for
  // it.
  static bool isWide(const SearchTable& table, DType queries);

  // `values` and `prepared` each have room for paddedLength(length) floats, or `prepared` for as many doubles
  // if the search is wide. They outlive this.
  SearchQuery(const Matrix& query, const SearchTable& table, Metric metric, float* values,
              std::byte* prepared);

  // As float32, and of unit length for the cosine.
  [[nodiscard]] const float* values() const { return values_; }

  // The length of the query as given, or NaN where float32 cannot tell it.
  [[nodiscard]] float norm() const { return norm_; }

  // At most RowSet::kMostRows, as the table stages them. Not for a wide search.
  void score(const kernels::StoredRows& rows, float* scores) const;

  [[nodiscard]] double scoreInFloat64(const Matrix& row) const;

  // One row of the table's staged dtype, by whichever of the two applies.
  [[nodiscard]] double scoreOne(void* row) const;

 private:
  [[nodiscard]] float rescore(const kernels::StoredRows& rows, size_t row, float sum) const;

  size_t length_;
  Metric metric_;
  DType staged_;
  bool isWide_;
  const float* values_;
  Matrix exact_;  // What bits, and scores in float64, are taken against.
  kernels::PreparedQuery prepared_{};
  float norm_ = NAN;
};

// Whether a float32 sum of squares has neither overflowed nor lost terms to underflow.
inline bool isSafeSumOfSquares(float sum) { return sum >= 1e-30F && sum <= 1e37F; }

}  // namespace ht
