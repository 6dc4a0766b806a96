#pragma once

#include <cstddef>

#include "base/function_ref.h"
#include "drivers/product.h"
#include "tensor/tensor.h"

namespace ht {

// source(i, use) lends product i to `use`, so that its factors can live on the stack. Workers call it.
using ProductUse = FunctionRef<void(const Product&)>;
using ProductSource = FunctionRef<void(size_t, ProductUse)>;

// Shares `count` products of the sizes of `first` out among the threads.
void multiplyEach(const Product& first, Method method, size_t count, ProductSource source);

// out = a * b + bias over the last two axes, shared out among the threads. The leading axes of `a` and `b`
// broadcast to out's, and the bias may be null.
void multiplyBatches(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias, DType compute);

}  // namespace ht
