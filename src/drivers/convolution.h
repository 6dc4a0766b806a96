#pragma once

#include <cstddef>

#include "kernels/window.h"
#include "tensor/tensor.h"

namespace ht {

// Nothing here is empty. Whatever the window reads outside `x` is 0.
struct Convolution {
  const Tensor& x;       // [images, channels, height, width]
  const Tensor& weight;  // [results' channels, channels / groups, taps down, taps across]
  const Tensor* bias;    // May be null.
  const Tensor& out;     // Row-major.
  kernels::Window window;
};

// Shares the work out among the threads.
void convolve(const Convolution& convolution, DType compute);

}  // namespace ht
