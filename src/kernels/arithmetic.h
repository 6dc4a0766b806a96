#pragma once

#include <type_traits>

#include "kernels/loops.h"

// The associative functors, which both elementwise operations and reductions use.
namespace ht::kernels {

struct Add {
  template <Number T>
  T operator()(T a, T b) const {
    return wrapping(a) + wrapping(b);
  }
};

struct Multiply {
  template <Number T>
  T operator()(T a, T b) const {
    return wrapping(a) * wrapping(b);
  }
};

// Both pass NaN on.
struct Maximum {
  template <Number T>
  T operator()(T a, T b) const {
    if constexpr (Real<T>) {
      return __builtin_elementwise_maximum(a, b);
    } else {
      return a > b ? a : b;
    }
  }
};

struct Minimum {
  template <Number T>
  T operator()(T a, T b) const {
    if constexpr (Real<T>) {
      return __builtin_elementwise_minimum(a, b);
    } else {
      return a < b ? a : b;
    }
  }
};

}  // namespace ht::kernels
