#pragma once

#include <cstddef>

#include "kernels/gemm.h"
#include "kernels/gemv.h"

// A few float32 rows against rows that are read as they lie. Each result is a dot product along the vectors,
// so neither factor is transposed.
namespace ht::kernels {

// Fewer rows leave the multipliers waiting on one another, and take no less time.
inline constexpr size_t kLowestTile = kTileRows / 2;

inline constexpr size_t kShortDepth = 4096;

// The depth is a multiple of this.
inline constexpr size_t kShortStep = 8;

// A fixed length lets one pointer reach every row of a tile. The surplus spreads them over the cache's sets.
using ShortRow = float[kShortDepth + 176];

inline constexpr size_t kStripRows = 4;
using ShortStrips = float[2][kStripRows * kShortDepth];

// At most kStripRows rows of the right factor, which give as many columns of the results.
struct ShortStrip {
  StoredRows right;
  const float* bias;
  float* out;
  bool isFollowed;  // By another row of the factor.
};

// out = bias + left * right, for two strips of one type and length. The second has no more rows than the
// first.
struct ShortProduct {
  const ShortRow* left;  // At least kLowestTile are readable.
  size_t rows;
  ShortStrip strips[2];
  size_t outStep;
  size_t chain;  // Terms that a lane sums in its register.
};

// The right factor is float32, bfloat16 or float16. The last two have at least kGroupValues in a row,
// and `widened` as working memory.
void multiplyShort(const ShortProduct& product, ShortStrips& widened);

}  // namespace ht::kernels
