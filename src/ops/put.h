#pragma once

#include <cstddef>

#include "tensor/tensor.h"

namespace ht {

// Writes or adds `values` to the slices that take() would read, in the order of the indices.
void put(const Tensor& target, const Tensor& indices, const Tensor& values, size_t axis, bool accumulate);

}  // namespace ht
