#pragma once

#include "kernels/kernel.h"

// Real functions that are made of a few shared loops, which keeps them small. A name ends in its width.
namespace ht::kernels {

MapFunction exp32, log32, log10Of32, sin32, cos32, tan32;
MapFunction exp64, log64, exp2Of64, expm1Of64, log1pOf64, atan2Of64;
MapFunction asin64, acos64, atan64, sinh64, cosh64, tanh64, asinh64, acosh64, atanh64;
MapFunction sigmoid64, silu64, geluTanh64, softplus64;

// (1 + tanh(u)) / 2 is sigmoid(2u), with u = sqrt(2/pi) (x + 0.044715 x^3).
inline constexpr double kGeluLinear = 1.5957691216057308;
inline constexpr double kGeluCubic = kGeluLinear * 0.044715;

}  // namespace ht::kernels
