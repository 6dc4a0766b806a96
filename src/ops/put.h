#pragma once

#include <cstddef>

#include "tensor/tensor.h"

namespace ht {

// Writes or adds `values` to what take() would read, or takeAlongAxis(), in the order of the indices.
void put(const Tensor& target, const Tensor& indices, const Tensor& values, size_t axis, bool accumulate,
         bool alongAxis);

}  // namespace ht
