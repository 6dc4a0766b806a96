#pragma once

#include <cstddef>

#include "kernels/gemv.h"

// The two products of attention for a few queries, which read each key and value once and as it is stored. A
// query's results do not depend on the others.
namespace ht::kernels {

inline constexpr size_t kAttentionStep = 16;

// The cache is float32, bfloat16 or float16, and its length is a multiple of kAttentionStep. With the last
// two, `vectors` are in split order. float16 is read the short way, and so kShortFloat16Scale too small.
struct AttentionTile {
  StoredRows cached;
  size_t queries;
  float* vectors;  // A dense row for each query: the query itself, or its result.
  float* scores;   // A row for each query, with room for a multiple of 4.
  size_t scoreStep;
};

inline constexpr float kShortFloat16Scale = 0x1p112F;

// scores = vectors * cached^T, and vectors += scores * cached. Each gives false if it misread a float16
// infinity or NaN.
bool scoreKeys(const AttentionTile& tile);
bool addValues(const AttentionTile& tile);

// In place: puts the even ones of each eight values before the odd ones, or undoes that.
void splitOrder(float* values, size_t count);
void mergeOrder(float* values, size_t count);

}  // namespace ht::kernels
