#pragma once

#include <type_traits>

#include "kernels/kernel.h"
#include "kernels/loops.h"

namespace ht::kernels {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

// Rounds the quotient down, so the remainder has the divisor's sign.
template <Integer T>
Division<T> divideDown(T a, T b) {
  if (b == 0) return {0, 0};
  if (std::is_signed_v<T> && b == static_cast<T>(-1))
    return {static_cast<T>(-wrapping(a)), 0};  // MIN / -1 traps.
  const T remainder = a % b;
  const bool below = remainder != 0 && (remainder < 0) != (b < 0);
  return {(a / b) - (below ? 1 : 0), remainder + (below ? b : 0)};
}

MapFunction floorDiv32, floorDiv64, mod32, mod64;

}  // namespace ht::kernels
