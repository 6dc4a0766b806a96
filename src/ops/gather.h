#pragma once

#include <cstddef>

#include "tensor/tensor.h"

// Picking elements by position, and finding positions. Negative indices count from the end.
namespace ht {

Tensor take(const Tensor& x, const Tensor& indices, size_t axis);
Tensor takeAlongAxis(const Tensor& x, const Tensor& indices, size_t axis);
Tensor nonzero(const Tensor& x);

}  // namespace ht
