#pragma once

#include <cstddef>

#include "kernels/kernel.h"

// The kernels of two or more inputs that other operations are composed of.
namespace ht::kernels {

extern const MapKernels kAdd, kSub, kMul, kDiv;

// (x, low, high)
extern const MapKernels kClip;

// Gives bool.
extern const MapKernels kEqual;

// (a, b, a - b, rtol, atol, 1 if NaN equals NaN), by NumPy's rule.
extern const MapKernels kIsClose;

// (condition, a, b) on bool bytes and elements of the given size.
MapKernel selectKernel(size_t elementBytes);

// On pairs of a 32-bit address and length.
void equalText(const void* const* in, void* out, size_t count);

// The steps of composed operations, on floats.
extern const MapKernels kSquaredDeviation;        // (x, centre)
extern const MapKernels kScaledSquaredDeviation;  // (x, centre, scale): ((x - centre) / scale)^2
extern const MapKernels kFiniteOr;                // (x, substitute)
extern const MapKernels kAbsDeviation;            // (x, centre)
extern const MapKernels kExpDeviation;            // (x, centre)
extern const MapKernels kSoftmaxStep;             // (x, largest, sum)
extern const MapKernels kLogSoftmaxStep;          // (x, largest, log of the sum)
extern const MapKernels kStandardize;             // (x, centre, scale, divisor, weight, bias)

// (x, mean, factor, bias): (x - mean) * factor + bias
extern const MapKernels kRescale;

// (x, the factor of the negative side)
extern const MapKernels kLeakyRelu, kElu;

// (x, what stands for NaN, for infinity, for -infinity)
extern const MapKernels kFiniteStandIn;

// The steps of statistics that skip NaN, in float64 alone.
extern const MapKernels kNumberOr;                  // (x, substitute)
extern const MapKernels kOneIfNumber;               // (x)
extern const MapKernels kSquaredDeviationIfNumber;  // (x, centre)

// (x, 10^n): x to n decimals, or to a multiple of 10^n.
extern const MapKernels kRoundToFraction, kRoundToMultiple;

// (x, wanted, int32 positions): the position where x is the wanted value or NaN, else the largest int32.
extern const MapKernels kPositionOf;

}  // namespace ht::kernels
