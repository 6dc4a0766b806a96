#pragma once

#include <cstdint>

#include "ops/sliding.h"
#include "tensor/tensor.h"

// As PyTorch defines them. Floats may mix, and the result has x's dtype. The bias may be null.
namespace ht {

Tensor conv(const Tensor& x, const Tensor& weight, const Tensor* bias, const SlideOptions& options,
            int64_t groups);

Tensor convTranspose(const Tensor& x, const Tensor& weight, const Tensor* bias, const SlideOptions& options,
                     int64_t groups, const Dims& outputPadding);

}  // namespace ht
