#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"

// Arithmetic on positions.
namespace ht::kernels {

// Writes each index as a position below `length`, and gives the number before the first that has none.
size_t resolveIndices(const int64_t* indices, size_t count, int64_t length, bool fromEitherEnd,
                      uint32_t* positions);

// Writes the coordinates of the rising row-major positions start + offsets[i].
void unravel(const uint16_t* offsets, size_t count, size_t start, const uint32_t* sizes, size_t rank,
             uint32_t* coordinates);

// One step of many binary searches: adds `distance` to each position whose probe sorts before its query, or
// with `pastEquals` not after it. It takes 64-bit types only.
using SearchStep = void (*)(const void* probes, const void* queries, size_t count, uint32_t distance,
                            bool pastEquals, uint32_t* positions);
extern const PerCompute<SearchStep> kSearchStep;

// The first position of `wanted` or of NaN, or else `count`.
using FindKernel = size_t (*)(const void* values, size_t count, const void* wanted);
extern const PerCompute<FindKernel> kFind;

}  // namespace ht::kernels
