#pragma once

#include "drivers/matrix.h"
#include "kernels/window.h"
#include "tensor/tensor.h"

// Windows that read one channel each: depthwise convolution and pooling, in float32.
namespace ht {

struct Stencil {
  // A row of taps and a bias for each channel of the result. With no weights, the largest value is taken.
  Matrix weights{};
  Matrix biases{};
  float padding = 0;
  // If given, each sum is divided by the product of its row's count and its column's.
  const double* rowCounts = nullptr;
  const double* columnCounts = nullptr;
};

// Whether a tile's inputs fit the cache, and its results fill the vectors.
bool suitsStencil(const kernels::Window& window, const Tensor& out);

// Both are [images, channels, height, width] and not empty. `out` is row-major, and may have several channels
// for each of x's.
void slideStencil(const Tensor& out, const Tensor& x, const kernels::Window& window, const Stencil& stencil);

}  // namespace ht
