#pragma once

#include <cstdint>

#include "tensor/scalar.h"
#include "tensor/tensor.h"

namespace ht {

Tensor zeros(DType dtype, const Dims& shape);
Tensor full(DType dtype, const Dims& shape, const Scalar& value);
Tensor eye(DType dtype, int64_t size);
Tensor arange(DType dtype, double start, double stop, double step);
Tensor linspace(DType dtype, double start, double stop, int64_t count);
Tensor randomUniform(DType dtype, const Dims& shape, uint64_t seed);
Tensor randomNormal(DType dtype, const Dims& shape, uint64_t seed);
Tensor randomIntegers(DType dtype, int64_t low, int64_t high, const Dims& shape, uint64_t seed);
Tensor permutation(uint64_t count, uint64_t seed);

}  // namespace ht
