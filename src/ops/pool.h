#pragma once

#include "ops/sliding.h"
#include "tensor/tensor.h"

// As PyTorch defines them.
namespace ht {

// Keeps the dtype. NaN wins.
Tensor maxPool(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode);

// Keeps a float's dtype. The dilation is 1.
Tensor averagePool(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode,
                   bool countsPadding);

}  // namespace ht
