#pragma once

#include "kernels/window.h"
#include "tensor/tensor.h"

// Pooling in float32: down the columns, straight from the input, and then along the rows.
namespace ht {

struct Pooling {
  kernels::Window window;
  float padding;
  // Each sum is divided by the product of its row's count and its column's. With none, the largest is taken.
  const double* rowCounts = nullptr;
  const double* columnCounts = nullptr;
};

// Whether the window is small enough that a tile's inputs fit the cache, and its sums do not drift.
bool suitsPooling(const kernels::Window& window);

// Both are [images, channels, height, width], and not empty. `out` is row-major.
void poolPlanes(const Tensor& out, const Tensor& x, const Pooling& pooling);

}  // namespace ht
