#pragma once

#include "kernels/kernel.h"

// The kernels of one input that other operations are composed of.
namespace ht::kernels {

extern const MapKernels kSquare;

// Floats only.
extern const MapKernels kSqrt, kExp, kLog;

// int32 1 for anything but zero, else 0.
extern const MapKernels kTruthValue;

}  // namespace ht::kernels
