#pragma once

#include "kernels/kernel.h"

namespace ht::kernels {

extern const MapKernels kNeg, kAbs, kSign, kSquare, kRelu;

// Floats only.
extern const MapKernels kSqrt, kRsqrt, kReciprocal, kFloor, kCeil, kRound, kTrunc;
extern const MapKernels kExp, kExpm1, kLog, kLog1p, kLog2, kSin, kCos, kTanh, kErf;
extern const MapKernels kSigmoid, kSilu, kGelu, kGeluTanh;

// These give bool.
extern const MapKernels kIsNaN, kIsInf, kIsFinite, kIsZero;

// int32 1 for anything but zero, else 0.
extern const MapKernels kTruthValue;

}  // namespace ht::kernels
