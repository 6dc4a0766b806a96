#pragma once

#include <cstddef>

#include "tensor/tensor.h"

// Picking elements by position, and finding positions. Negative indices count from the end.
namespace ht {

// Checked, non-negative uint32 positions, so that the copy itself cannot fail.
Tensor resolvePositions(const Tensor& indices, const Dims& shape, size_t axis);

Tensor take(const Tensor& x, const Tensor& indices, size_t axis);
Tensor takeAlongAxis(const Tensor& x, const Tensor& indices, size_t axis);
Tensor nonzero(const Tensor& x);

}  // namespace ht
