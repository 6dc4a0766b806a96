#pragma once

#include <cstddef>

#include "base/sizes.h"
#include "drivers/codec.h"
#include "kernels/copy.h"
#include "tensor/tensor.h"

namespace ht {

// Elements staged at a time. Several blocks of the widest type fit the L1 cache together.
inline constexpr size_t kBlockSize = 1024;

struct alignas(16) Block {
  std::byte bytes[kBlockSize * 8];

  template <class T>
  T* as() {
    return reinterpret_cast<T*>(bytes);
  }
};

// Two axes of some memory. It owns nothing, so workers may copy it freely.
struct Matrix {
  std::byte* data = nullptr;
  DType dtype = DType::kFloat32;
  size_t rowStep = 0;
  size_t columnStep = 0;

  static Matrix dense(void* data, DType dtype, size_t columns) {
    return {static_cast<std::byte*>(data), dtype, columns * byteSize(dtype), byteSize(dtype)};
  }

  // The last two axes; a missing one has step 0.
  static Matrix of(const Tensor& tensor);

  [[nodiscard]] Matrix at(size_t row, size_t column) const {
    return movedBy((row * rowStep) + (column * columnStep));
  }
  [[nodiscard]] Matrix movedBy(size_t bytes) const {
    return {offsetBy(data, bytes), dtype, rowStep, columnStep};
  }
  [[nodiscard]] Matrix transposed() const { return {data, dtype, columnStep, rowStep}; }
  [[nodiscard]] kernels::Grid grid() const { return {data, rowStep, columnStep}; }
  [[nodiscard]] bool hasContiguousRows() const { return columnStep == byteSize(dtype); }
  [[nodiscard]] bool isDense(size_t rows, size_t columns) const {
    return (columns == 1 || hasContiguousRows()) && (rows == 1 || rowStep == columns * byteSize(dtype));
  }
};

// Between any two layouts and dtypes. They must not overlap.
void copyMatrix(const Matrix& from, const Matrix& to, size_t rows, size_t columns, Rounding rounding = {});

// Stages elements for a kernel, which needs them dense and of `dtype`: in place if they are so already, or
// else copied to `buffer`.
const void* stage(const Matrix& from, size_t rows, size_t columns, DType dtype, void* buffer);

template <class T>
const T* stageRow(const Matrix& from, size_t columns, DType dtype, T* buffer) {
  return static_cast<const T*>(stage(from, 1, columns, dtype, buffer));
}

// Cuts a matrix into pieces of at most kBlockSize elements and calls body(row, column, rows, columns). They
// are square if some operand lies `crosswise`, so that both directions use whole cache lines.
template <class Body>
void forEachBlock(size_t rows, size_t columns, bool crosswise, const Body& body) {
  constexpr size_t kSide = 32;
  const size_t widest = crosswise ? kBlockSize / std::min(rows, kSide) : kBlockSize;
  const size_t width = std::min(columns, widest);
  forEachPiece(rows, kBlockSize / width, [&](size_t row, size_t height) {
    forEachPiece(columns, width, [&](size_t column, size_t length) { body(row, column, height, length); });
  });
}

// Whether neighbours in memory are down a column rather than along a row.
inline bool liesCrosswise(const Matrix& matrix) {
  return matrix.rowStep == byteSize(matrix.dtype) && matrix.columnStep != 0 && !matrix.hasContiguousRows();
}

}  // namespace ht
