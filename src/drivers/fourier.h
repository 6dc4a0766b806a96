#pragma once

#include <cstddef>
#include <cstdint>

#include "tensor/tensor.h"

namespace ht {

enum class Fourier : uint8_t { kFft, kIfft, kRfft, kIrfft };

// Transforms each line of `x`, cut or padded with zeros to what `length` needs. Both tensors are
// [..., positions, parts], with two parts if complex and one if real, and may have any layout. `out` is
// float32 or float64, and not empty.
//
// `window` is null, or `length` dense values of that dtype, by which kRfft first multiplies each line.
void transformLines(Fourier kind, const Tensor& out, const Tensor& x, size_t length, const Tensor* window);

}  // namespace ht
