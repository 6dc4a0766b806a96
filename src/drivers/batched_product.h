#pragma once

#include "tensor/tensor.h"

namespace ht {

// out = a * b + bias over the last two axes, shared out among the threads. The leading axes of `a` and `b`
// broadcast to out's, and the bias may be null.
void multiplyBatches(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias, DType compute);

}  // namespace ht
