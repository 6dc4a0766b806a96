#pragma once

#include <optional>

#include "tensor/quantized.h"
#include "tensor/tensor.h"

namespace ht {

// NumPy's rules: a vector gains an axis and loses it again, and leading axes broadcast.
Tensor matmul(const Tensor& a, const Tensor& b, std::optional<DType> dtype);

// x * weight^T + bias. The bias may be null.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor* bias);
Tensor linearQuantized(const Tensor& x, const QuantizedTensor& weight, const Tensor* bias);

}  // namespace ht
