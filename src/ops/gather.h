#pragma once

#include <cstddef>

#include "tensor/tensor.h"

// Picking elements by position, and finding positions. Negative indices count from the end.
namespace ht {

// Checked, non-negative uint32 positions, so that the copy itself cannot fail.
Tensor resolvePositions(const Tensor& indices, const Dims& shape, size_t axis);

void requireMask(const Tensor& mask);

// Elements of a tensor: each is one of `origins`, which lie at position 0 of an axis, moved along that axis.
struct Choice {
  Tensor origins;
  Tensor positions;  // They broadcast to the origins.
  size_t step;
};

// What take() and takeAlongAxis() read.
Choice chooseSlices(const Tensor& x, const Tensor& indices, size_t axis);
Choice chooseElements(const Tensor& x, const Tensor& indices, size_t axis);

Tensor take(const Tensor& x, const Tensor& indices, size_t axis);
Tensor takeAlongAxis(const Tensor& x, const Tensor& indices, size_t axis);

// x[mask], for a mask of the leading axes.
Tensor selectWhere(const Tensor& x, const Tensor& mask);

Tensor nonzero(const Tensor& x);

}  // namespace ht
