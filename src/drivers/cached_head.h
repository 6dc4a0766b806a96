#pragma once

#include <cstddef>

#include "drivers/matrix.h"

// A few float32 queries against one head of keys or of values, which is read once for all of them.
namespace ht {

struct CachedHead {
  Matrix rows;
  size_t count;
  size_t size;
  size_t queries;
  float* scores;     // A row for each query.
  size_t scoreStep;  // In floats, and a multiple of 4.

  static constexpr size_t kLargestSize = 256;
  static bool suits(size_t size);

  // scores = queries * rows^T. It spoils the queries, which are dense.
  void score(float* vectors) const;

  // results = scores * rows, as dense rows. It spoils the scores, which are at most 1.
  void combine(float* results) const;
};

}  // namespace ht
