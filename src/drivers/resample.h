#pragma once

#include <cstddef>

#include "drivers/filters.h"
#include "tensor/tensor.h"

// Resizes the last two axes a few rows at a time, reading `x` as it lies. Neither tensor is empty, and `out`
// is row-major.
namespace ht {

struct Sides {
  size_t height;
  size_t width;

  explicit Sides(const Tensor& image)
      : height(image.shape()[image.rank() - 2]), width(image.shape().back()) {}
};

// In the compute type of `out`, which is a float.
void resampleFloats(const Tensor& out, const Tensor& x, const ResizeOptions& options);

// From uint8 to uint8, in PyTorch's fixed point.
void resampleBytes(const Tensor& out, const Tensor& x, const ResizeOptions& options);

// Between tensors of one dtype.
void resampleNearest(const Tensor& out, const Tensor& x);

}  // namespace ht
