#pragma once

#include <cstdint>

#include "drivers/codec.h"
#include "tensor/tensor.h"

// A tensor in another dtype or layout.
namespace ht {

// A new row-major tensor.
Tensor convert(const Tensor& source, DType dtype, Rounding rounding = {});

// The tensor itself if it already has the dtype.
Tensor convertIfNeeded(const Tensor& source, DType dtype);

Tensor contiguous(const Tensor& source);
Tensor reshape(const Tensor& source, const Dims& shape);
Tensor flatten(const Tensor& source, int64_t start, int64_t end);

// As NumPy broadcasts what is assigned: the source may have more axes, if the extra ones have size 1.
Tensor broadcastSource(const Tensor& source, const Dims& shape);

// Converts and broadcasts, and is right when the two overlap.
void assign(const Tensor& target, const Tensor& source);

// Copied string elements still point into their sources. This gives them text of their own, and passes any
// other dtype through.
Tensor withOwnText(Tensor tensor);

// The UTF-8 bytes of a string tensor's elements.
int64_t textBytes(const Tensor& tensor);

void requireConvertible(DType from, DType to);

}  // namespace ht
