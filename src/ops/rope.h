#pragma once

#include "tensor/tensor.h"

namespace ht {

// Rotary position embedding: turns pair i at position p by (offset + p) * base^(-2i / size).
Tensor rope(const Tensor& x, double offset, double base, bool interleaved);

}  // namespace ht
