#pragma once

#include <cstddef>
#include <optional>

#include "kernels/kernel.h"
#include "tensor/dtype.h"

// Which kernel serves which dtype, and conversion between any two of them.
namespace ht {

struct Rounding {
  bool saturate = false;  // Overflow gives the largest finite value.
  bool truncate = false;  // Toward zero; bfloat16 only.
};

// Contiguous runs that do not overlap. Rounds once, and turns any non-zero bool byte into 1.
void convertRun(DType from, const void* source, DType to, void* target, size_t count, Rounding rounding = {});

// Turns big-endian elements into little-endian ones, in place.
void reverseBytes(std::byte* elements, size_t count, DType dtype);

kernels::Compute computeOf(DType dtype);

template <class Kernel>
const Kernel& forType(const kernels::PerCompute<Kernel>& kernels, DType dtype) {
  return kernels[static_cast<size_t>(computeOf(dtype))];
}

// Empty if the dtype must be widened before a kernel can read it.
std::optional<kernels::Stored> storedOf(DType dtype);

// The same, with float32 for a dtype that is widened.
inline kernels::Stored readAs(DType dtype) { return storedOf(dtype).value_or(kernels::Stored::kFloat32); }

}  // namespace ht
