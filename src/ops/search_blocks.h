#pragma once

#include <cstddef>
#include <vector>

#include "drivers/integer_product.h"
#include "ops/search_table.h"

namespace ht {

// What a screen needs of quantised rows, without decoding them each time: their dot products with rounded
// queries, and their lengths.
class BlockEstimates {
 public:
  static bool suits(const SearchTable& table);

  explicit BlockEstimates(const SearchTable& table);

  // Replaces the queries, which are float32.
  void round(const Matrix& queries, size_t count);

  // The most that a query's dot product errs by, over the lengths of both. NaN if there is no such bound.
  [[nodiscard]] float relativeError(size_t query) const { return errors_[query]; }

  // A row of `dots` for each query. The set has no gaps.
  void multiply(const RowSet& rows, const Matrix& dots) const;

  // A length for each row of the table, or kUnknown. The tensor never changes, so they stay with its storage.
  [[nodiscard]] float* lengths() const { return lengths_; }
  static constexpr float kUnknown = -1;

  // Whether the bound holds for a row of these decoded values.
  [[nodiscard]] bool isBounded(const float* row) const;

 private:
  [[nodiscard]] float errorOf(const float* query) const;

  const QuantizedTensor& rows_;
  const kernels::IntegerKernels& kernels_;
  float* lengths_;
  std::vector<IntegerProduct> batches_;
  std::vector<float> errors_;
};

}  // namespace ht
