#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"

namespace ht::kernels {

// Folds one or more values, pairwise, into *result.
using FoldKernel = void (*)(const void* values, size_t count, void* result);

// totals[i] = f(totals[i], values[i])
using CombineKernel = void (*)(void* totals, const void* values, size_t count);

struct Reducer {
  FoldKernel fold;
  CombineKernel combine;
};

extern const PerCompute<Reducer> kSum, kProduct, kLargest, kSmallest;

// A float32 sum of values as they are stored. Null for the 8-bit types.
FoldKernel storedSum(Stored stored);

float sum(const float* values, size_t count);

// Whether the bits of some float, without its sign, are above `limit`.
bool anyMagnitudeAbove(const void* values, size_t count, size_t elementBytes, uint64_t limit);

}  // namespace ht::kernels
