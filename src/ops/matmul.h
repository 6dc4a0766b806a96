#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "tensor/quantized.h"
#include "tensor/tensor.h"

namespace ht {

// NumPy's rules: a vector gains an axis and loses it again, and leading axes broadcast.
Tensor matmul(const Tensor& a, const Tensor& b, std::optional<DType> dtype);

// x * weight^T + bias. The bias may be null.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor* bias);
Tensor linearQuantized(const Tensor& x, const QuantizedTensor& weight, const Tensor* bias);

// All but the last two.
Dims leadingAxes(const Tensor& matrices);

// What a layer computes in. Its operands must be numbers, or null.
DType layerCompute(std::initializer_list<const Tensor*> operands);

// Whether sums of `depth` products may have overflowed float32 on the way to a result that fits. That is rare
// enough to do the work twice.
bool overflowedOnTheWay(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias,
                        int64_t depth, DType compute);

}  // namespace ht
