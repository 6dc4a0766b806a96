#pragma once

#include <cstddef>

#include "tensor/quantized.h"
#include "tensor/tensor.h"

// Between tensors and blocks.
namespace ht {

void requireEncodable(BlockFormat format);

QuantizedTensor quantize(const Tensor& x, BlockFormat format);
Tensor dequantize(const QuantizedTensor& q, DType dtype);

// As take() of the decoded float32 values.
Tensor takeDecoded(const QuantizedTensor& q, const Tensor& indices, size_t axis);

}  // namespace ht
