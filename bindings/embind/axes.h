#pragma once

#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

// Axes as users give them, counted from either end.
namespace ht::bindings {

inline size_t axisOf(const Tensor& x, int64_t axis) { return resolveAxis(axis, x.shape()); }

// None stands for all.
inline AxisSet axesOf(const Tensor& x, const std::optional<Dims>& axes) {
  return axes ? resolveAxes(*axes, x.shape()) : allAxes(x.rank());
}

}  // namespace ht::bindings
