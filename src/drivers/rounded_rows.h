#pragma once

#include <cstddef>
#include <cstdint>

#include "base/heap.h"
#include "drivers/matrix.h"
#include "kernels/blocks/integer_product.h"

namespace ht {

// A batch of a product's input rows, rounded to integers as one format's kernels take them.
class RoundedRows {
 public:
  static constexpr size_t kMostRows = 256;

  // Up to this many rows stay apart, and each reads the blocks directly. More are made into tiles.
  static constexpr size_t kMostApart = 2;

  // Has room for an even share of `rows` rows of `length` values.
  RoundedRows(const kernels::IntegerKernels& kernels, size_t rows, size_t length);

  [[nodiscard]] size_t capacity() const { return capacity_; }

  // Replaces the batch.
  void round(const Matrix& x, size_t rows);

  // Whether the row is not finite, or too large or small for the kernels, whose results are then wrong.
  [[nodiscard]] bool isExtreme(size_t row) const { return isExtreme_[row]; }

  [[nodiscard]] std::byte* apart(size_t row) const { return offsetBy(memory_.data(), row * rowBytes_); }

  // The tile that begins with `row`, from one of its groups on.
  [[nodiscard]] std::byte* tile(size_t row, size_t group = 0) const;

 private:
  [[nodiscard]] bool roundRow(const Matrix& row, std::byte* to) const;

  const kernels::IntegerKernels& kernels_;
  size_t length_;
  int64_t rowBytes_;
  size_t capacity_;
  Scratch memory_;  // The rows of one tile, apart, and then the tiles.
  bool isExtreme_[kMostRows];
};

}  // namespace ht
