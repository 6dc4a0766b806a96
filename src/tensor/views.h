#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tensor/tensor.h"

// Everything here returns a new handle on the same storage.
namespace ht {

struct Index {
  enum class Kind : uint8_t { kAt, kRange, kEllipsis, kNewAxis };

  Kind kind = Kind::kAt;
  // Also the position of kAt. Bounds follow Python: negatives wrap, then both are clamped.
  int64_t start = 0;
  int64_t stop = 0;
  int64_t step = 1;
};

Tensor slice(const Tensor& tensor, std::span<const Index> indices);

// Fixes the leading axes.
Tensor select(const Tensor& tensor, const Dims& coordinates);

// Unchecked: `length` positions of an axis, `step` apart.
Tensor narrow(const Tensor& tensor, size_t axis, int64_t start, int64_t length, int64_t step = 1);

// The positions must exist. A negative start counts from the end.
Tensor checkedNarrow(const Tensor& tensor, size_t axis, int64_t start, int64_t length);

// Unchecked: makes two axes of one, of which the first has `outer` positions.
Tensor splitAxis(const Tensor& tensor, size_t axis, int64_t outer);

// Windows of `size` positions of an axis, `step` apart, along a new last axis. Read-only if they overlap.
Tensor unfold(const Tensor& tensor, size_t axis, int64_t size, int64_t step);

// Empty if no strides can express the shape, which must hold the same count.
std::optional<Tensor> reshapeInPlace(const Tensor& tensor, const Dims& shape);

// The last axis of the result runs along the diagonal, which starts `offset` along the second axis.
Tensor diagonal(const Tensor& tensor, int64_t offset, int64_t firstAxis, int64_t secondAxis);

Tensor permute(const Tensor& tensor, const Dims& axes);
Tensor reverseAxes(const Tensor& tensor);
Tensor moveToEnd(const Tensor& tensor, AxisSet axes);
Tensor swapAxes(const Tensor& tensor, int64_t a, int64_t b);
Tensor squeeze(const Tensor& tensor, AxisSet axes);
AxisSet axesOfSizeOne(const Tensor& tensor);
Tensor expandDims(const Tensor& tensor, int64_t axis);
Tensor broadcastTo(const Tensor& tensor, const Dims& shape);
Tensor flip(const Tensor& tensor, AxisSet axes);

// Between sizes, the last axis must be contiguous and is rescaled.
Tensor bitcast(const Tensor& tensor, DType dtype);

}  // namespace ht
