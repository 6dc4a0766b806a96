#pragma once

#include <cstddef>

namespace ht::kernels {

// Turns `count` pairs, by angles that are given as cosines and sines. Pair i is elements i and i + `apart`,
// or elements 2i and 2i + 1 if `apart` is 1.
template <class T>
void rotatePairs(const T* from, T* to, const T* cos, const T* sin, size_t count, size_t apart);

}  // namespace ht::kernels
