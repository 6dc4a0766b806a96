#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/blocks/decoding.h"

// Formats whose nibbles are positions in a table of levels.
namespace ht::kernels {

using LevelTable = int8_t[16];

// Those of iq4_nl and iq4_xs, which lie closer together near 0, where most weights are.
inline constexpr LevelTable kUnevenLevels = {-127, -104, -83, -65, -49, -35, -22, -10,
                                             1,    13,   25,  38,  53,  69,  89,  113};

// 32 values from sixteen bytes.
inline void expandLevels(const LevelTable& levels, const uint8_t* codes, float scale, float* values) {
  for (size_t half = 0; half < 2; ++half)
    expand(simd::lookUpBytes(loadBytes(levels), nibbles(codes, half)), scale, 0, values + (16 * half));
}

}  // namespace ht::kernels
