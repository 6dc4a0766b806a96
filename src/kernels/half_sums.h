#pragma once

#include "kernels/kernel.h"

// Sums of two runs of 16-bit floats that never leave the registers. They round as widening, adding and
// narrowing do.
namespace ht::kernels {

struct HalfKernels {
  MapKernel float16;
  MapKernel bfloat16;
};

extern const HalfKernels kAddHalves, kSubHalves;

}  // namespace ht::kernels
