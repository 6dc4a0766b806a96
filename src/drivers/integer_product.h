#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "drivers/matrix.h"
#include "drivers/rounded_rows.h"
#include "tensor/quantized.h"

namespace ht {

// Batches of rows, rounded to integers, times the codes of a format that has integer kernels. A row of the
// weights is a column of the result.
class IntegerProduct {
 public:
  // `rows` is the number in all batches together.
  IntegerProduct(const QuantizedTensor& weight, size_t rows);

  [[nodiscard]] size_t batchRows() const { return rounded_.capacity(); }

  // Replaces the batch.
  void round(const Matrix& x, size_t rows);

  // If so, multiply() gives nothing of use for that row.
  [[nodiscard]] bool isExtreme(size_t row) const { return rounded_.isExtreme(row); }

  // `count` columns from `first` on, which is a multiple of 8. `bias` and `out` begin there; `out` has
  // contiguous rows, and is aligned. Workers may call it side by side.
  void multiply(size_t first, size_t count, const Matrix& bias, const Matrix& out) const;

 private:
  [[nodiscard]] const std::byte* wovenAt(size_t column) const;
  void weaveLastRows(std::byte* woven) const;
  void multiplyColumns(size_t first, size_t count, const Matrix& givenBias, const Matrix& out) const;
  void multiplyDirectly(size_t row, size_t column, size_t count, const float* bias, float* totals) const;
  void multiplyPanel(size_t column, const float* bias, const Matrix& totals) const;

  const QuantizedTensor& weight_;
  const kernels::IntegerKernels& kernels_;
  size_t columns_;
  int64_t wovenBytes_;  // Of four rows of weights.
  size_t rows_ = 0;     // In the batch.
  RoundedRows rounded_;
  std::optional<Scratch> lastRows_;
};

}  // namespace ht
