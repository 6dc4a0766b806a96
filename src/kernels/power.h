#pragma once

#include "kernels/kernel.h"
#include "kernels/loops.h"

namespace ht::kernels {

template <Integer T>
T power(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != static_cast<T>(-1)) return 0;
  auto result = wrapping(T{1});
  auto square = wrapping(base);
  for (auto bits = wrapping(exponent); bits != 0; bits >>= 1, square *= square) {
    if (bits & 1) result *= square;
  }
  return result;
}

MapFunction power32, power64;

double realPower(double base, double exponent);

// For an exponent that is the same everywhere. Null if it has no shorter way.
MapKernel powerKernel(Compute compute, double exponent);

}  // namespace ht::kernels
