#pragma once

#include "drivers/matrix.h"
#include "kernels/window.h"
#include "tensor/tensor.h"

// Convolution in float32 where each result reads one channel.
namespace ht {

// Whether a tile's inputs fit the cache, and its results fill the vectors.
bool suitsDepthwise(const kernels::Window& window, const Tensor& out);

// Both tensors are [images, channels, height, width] and not empty. `out` is row-major, and may have several
// channels for each of x's. Each of those has a row of weights, and a row of one bias unless their data is
// null.
void convolveDepthwise(const Tensor& out, const Tensor& x, const kernels::Window& window,
                       const Matrix& weights, const Matrix& biases);

}  // namespace ht
