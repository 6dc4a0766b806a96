#pragma once

#include "tensor/tensor.h"

namespace ht {

// Whether no element is infinite or NaN. It reads the bits as stored, at the speed of memory.
bool allFinite(const Tensor& x);

}  // namespace ht
