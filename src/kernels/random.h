#pragma once

#include <cstddef>
#include <cstdint>

// Elements [start, start + count) of a seeded sequence, so that any thread can fill any part.
namespace ht::kernels {

// Multiples of 2^-precision in [0, 1).
void fillUniform(double* out, size_t start, size_t count, uint64_t seed, int precision);

void fillNormal(double* out, size_t start, size_t count, uint64_t seed);

// Integers in [low, low + range).
void fillIntegers(int64_t* out, size_t start, size_t count, uint64_t seed, int64_t low, uint64_t range);

// All of 0 to count - 1, shuffled.
void fillPermutation(uint32_t* out, size_t count, uint64_t seed);

}  // namespace ht::kernels
