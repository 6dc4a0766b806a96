#pragma once

#include <cstddef>

#include "kernels/kernel.h"

namespace ht::kernels {

// `count` products of dense matrices that follow one another, each plus the one row `bias`. Rows are read and
// written in whole vectors, so `right`, `bias` and `out` need 16 bytes of room after them.
struct SmallProducts {
  const void* left;
  const void* right;
  const void* bias;
  void* out;
  size_t count;
  size_t rows;
  size_t depth;
  size_t columns;
};

// Floats only.
void multiplySmall(const SmallProducts& products, Compute compute);

}  // namespace ht::kernels
