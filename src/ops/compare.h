#pragma once

#include "tensor/tensor.h"

namespace ht {

// The same shape and the same values, whatever the dtypes. NaN equals nothing.
bool equals(const Tensor& a, const Tensor& b);

// |a - b| <= atol + rtol * |b| everywhere, broadcasting.
bool allClose(const Tensor& a, const Tensor& b, double rtol, double atol, bool equalNaN = false);

}  // namespace ht
