#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensor/tensor.h"

// New tensors put together from rectangular parts of others.
namespace ht {

Tensor concat(std::span<const Tensor* const> parts, int64_t axis);
Tensor stack(std::span<const Tensor* const> parts, int64_t axis);
Tensor tile(const Tensor& x, Dims repeats);

// `widths` holds a count before and a count after for each axis. `value` has rank 0.
Tensor pad(const Tensor& x, const Dims& widths, const Tensor& value);

enum class PadMode : uint8_t { kReflect, kEdge, kWrap };

// The same with values of x, as NumPy takes them.
Tensor padFromEdges(const Tensor& x, const Dims& widths, PadMode mode);

// Zeros all but one side of a diagonal of the last two axes.
Tensor triangle(const Tensor& x, int64_t diagonal, bool lower);

}  // namespace ht
