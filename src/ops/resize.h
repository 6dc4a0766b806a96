#pragma once

#include "drivers/filters.h"
#include "tensor/tensor.h"

namespace ht {

// Resamples the last two axes to `sizes`. Floats and uint8 keep their dtype, and with kNearest so does any
// other.
Tensor resize(const Tensor& x, const Dims& sizes, const ResizeOptions& options);

}  // namespace ht
