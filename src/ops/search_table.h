#pragma once

#include <cstddef>
#include <cstdint>

#include "drivers/matrix.h"
#include "kernels/gemv.h"
#include "tensor/quantized.h"

namespace ht {

// Some of the kMostRows rows from `first` on, in rising order.
struct RowSet {
  static constexpr size_t kMostRows = 1024;

  size_t first;
  size_t count;
  const uint16_t* picks = nullptr;  // How far each is from `first`. Null if they follow one another.

  [[nodiscard]] size_t operator[](size_t i) const { return first + (picks != nullptr ? picks[i] : i); }
  [[nodiscard]] RowSet part(size_t start, size_t rows) const {
    return picks != nullptr ? RowSet{first, rows, picks + start} : RowSet{first + start, rows};
  }
};

// The rows that a search reads. Workers call these side by side.
class SearchTable {
 public:
  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] size_t length() const { return length_; }
  [[nodiscard]] DType dtype() const { return dtype_; }

  // Where the rows lie as plain elements. Null if they have to be decoded.
  [[nodiscard]] virtual const Matrix* matrix() const = 0;

  // The tensor, if the rows are quantised.
  [[nodiscard]] virtual const QuantizedTensor* blocks() const { return nullptr; }

  // Rows as plain elements: where they lie, or else decoded into `buffer`.
  [[nodiscard]] virtual Matrix read(size_t first, size_t rows, float* buffer) const = 0;

  // How many rows a buffer holds. They fit the cache, so several queries can score them in turn.
  [[nodiscard]] size_t bufferRows() const;

  // Whether the kernels read the rows where they lie. If not, stage() takes at most bufferRows().
  [[nodiscard]] bool streams() const;

  // The dtype of what stage() gives.
  [[nodiscard]] DType stagedDType() const;

  [[nodiscard]] kernels::StoredRows stage(const RowSet& rows, float* buffer) const;

 protected:
  SearchTable(size_t count, size_t length, DType dtype) : count_(count), length_(length), dtype_(dtype) {}
  ~SearchTable() = default;

 private:
  size_t count_;
  size_t length_;
  DType dtype_;
};

// The first `count` rows of a tensor of two axes, in any layout.
class TensorTable final : public SearchTable {
 public:
  TensorTable(const Tensor& rows, size_t count)
      : SearchTable(count, rows.shape()[1], rows.dtype()), matrix_(Matrix::of(rows)) {}

  [[nodiscard]] const Matrix* matrix() const override { return &matrix_; }
  [[nodiscard]] Matrix read(size_t first, size_t /*rows*/, float* /*buffer*/) const override {
    return matrix_.at(first, 0);
  }

 private:
  Matrix matrix_;
};

// The same of a QuantizedTensor, as the float32 values that it decodes to.
class QuantizedTable final : public SearchTable {
 public:
  QuantizedTable(const QuantizedTensor& rows, size_t count)
      : SearchTable(count, rows.shape()[1], DType::kFloat32), rows_(rows) {}

  [[nodiscard]] const Matrix* matrix() const override { return nullptr; }
  [[nodiscard]] const QuantizedTensor* blocks() const override { return &rows_; }
  [[nodiscard]] Matrix read(size_t first, size_t rows, float* buffer) const override;

 private:
  const QuantizedTensor& rows_;
};

}  // namespace ht
