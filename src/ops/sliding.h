#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernels/window.h"
#include "tensor/tensor.h"

// The geometry that convolution and pooling share. One axis is treated as two, of which the first has size 1.
namespace ht {

// Each list has an entry for each of the one or two axes.
struct SlideOptions {
  Dims stride;
  std::optional<Dims> padding;  // Before and after each axis. If empty, TensorFlow's 'same'.
  Dims dilation;

  [[nodiscard]] size_t axes() const { return stride.size(); }
};

struct Geometry {
  kernels::Window window;
  int64_t after[2] = {0, 0};    // The padding, down and across.
  int64_t lengths[2] = {1, 1};  // Of the result.

  [[nodiscard]] const kernels::Slide& slide(size_t axis) const {
    return axis == 0 ? window.down : window.across;
  }
};

// As [images, channels, height, width].
Tensor asImages(const Tensor& x, size_t axes);

// The reverse, for a result of `x`.
Tensor shapedLike(const Tensor& images, const Tensor& x, size_t axes);

// These fail unless the result has at least one position along each axis.
Geometry slideOver(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode = false);

// For a transposed convolution, where it is the result that the window slides over.
Geometry slideOverResult(const Tensor& x, const Dims& sizes, const SlideOptions& options,
                         const Dims& outputPadding);

}  // namespace ht
