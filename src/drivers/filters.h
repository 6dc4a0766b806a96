#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/resample.h"
#include "tensor/tensor.h"

// The weights with which PyTorch's `interpolate` resamples one axis.
namespace ht {

enum class ResizeMode : uint8_t { kNearest, kBilinear, kBicubic };

struct ResizeOptions {
  ResizeMode mode;
  bool antialias;
  bool alignCorners;
};

struct Filter {
  // Neither length is 0, and the mode is not kNearest.
  Filter(size_t from, size_t to, const ResizeOptions& options);

  [[nodiscard]] kernels::Taps* taps() const { return spans.data<kernels::Taps>(); }
  [[nodiscard]] size_t widest() const { return weights.shape()[1]; }

  void convertWeights(DType dtype);

  // Rounds the weights to int16, starts each result's at a multiple of `alignment`, and pads them with zeros.
  kernels::FixedFilter toFixedPoint(size_t alignment);

  Scratch spans;
  Tensor weights;  // A row for each result, made in float64.
  double largestWeight = 0;
};

}  // namespace ht
