#pragma once

#include "tensor/tensor.h"

// Products whose right factor is a few vectors, such as points by a transform. The other methods would spend
// their time on setting out.
namespace ht {

bool suitsSmallProducts(const Tensor& out, const Tensor& a, DType compute);

// As multiplyBatches, for operands that are not empty.
void multiplySmallBatches(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias,
                          DType compute);

}  // namespace ht
