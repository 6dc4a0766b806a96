#pragma once

#include <cstddef>
#include <cstdint>

#include "tensor/tensor.h"

// Operations that rescale each line or channel by its statistics. They return x's dtype, or float32 for
// integers.
namespace ht {

Tensor softmax(const Tensor& x, size_t axis, bool logarithm);
Tensor unitLength(const Tensor& x, size_t axis);

// Over the last axis: layer normalisation if `centred`, else RMS normalisation. Weight and bias may be null.
Tensor normalizeLast(const Tensor& x, bool centred, const Tensor* weight, const Tensor* bias, double epsilon);

// These take [batch, channels, ...], and a value for each channel. Weight and bias may be null.
Tensor batchNorm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor* weight,
                 const Tensor* bias, double epsilon);
Tensor groupNorm(const Tensor& x, int64_t groups, const Tensor* weight, const Tensor* bias, double epsilon);

}  // namespace ht
