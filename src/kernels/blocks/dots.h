#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/codes.h"

// Ways to multiply a quad, which is four codes of each of four rows, by four activations. A quad splits into
// kParts vectors, and each meets one word of activations. Make one before the loop, since it holds constants.
namespace ht::kernels {

using simd::F32;
using simd::I32;
using simd::U32;

// What a group of activations has before its words.
enum ActivationField : uint8_t {
  kActivationScale,
  kActivationSum,    // Of the rounded values, negated, for the weights' minimum.
  kActivationStart,  // What a sum starts from, so that it is that of the centred codes.
  kActivationFields,
};

// By 16-bit pairs, which plain SIMD128 can multiply. A word has the even activations, or the odd ones.
struct PairDot {
  using Sum = I32;
  static constexpr size_t kParts = 2;

  static Sum multiply(U32 part, U32 word) {
    return simd::multiplyPairs(simd::as<simd::I16>(part), simd::as<simd::I16>(word));
  }
  static I32 total(Sum sum) { return sum; }
  static uint32_t start(U32 sums) { return __builtin_reduce_add(sums); }
};

// For signed bytes. Each becomes the upper half of 16 bits, so sums are 256 times too large, and 32 of them
// fit while activations have 12 bits.
struct SignedPairs : PairDot {
  static constexpr float kLevels = 2047;
  static constexpr float kUnit = 1.0F / 256;

  static U32 words(I32 first, I32 second) {
    const simd::U16 both = simd::packSaturating(first, second);
    return simd::as<U32>(__builtin_shufflevector(both, both, 0, 2, 1, 3, 4, 6, 5, 7));
  }

  [[nodiscard]] U32 part(U32 codes, size_t which) const {
    return which == 0 ? simd::as<U32>(simd::as<simd::U16>(codes) << 8) : codes & upperBytes;
  }

  U32 upperBytes = simd::pinned(0xFF00FF00U);
};

// For codes below 128. Two read as even + 256 * odd, and the second part takes the excess off again:
// (even + 256 odd) a + odd (b - 256 a) = even a + odd b. That spares a mask.
struct SmallPairs : PairDot {
  static constexpr float kLevels = 127;
  static constexpr float kUnit = 1;

  static U32 words(I32 first, I32 second) {
    const auto lessExcess = [](I32 quad) {
      return quad - (__builtin_shufflevector(quad, I32{}, 4, 0, 4, 2) << 8);
    };
    return SignedPairs::words(lessExcess(first), lessExcess(second));
  }

  [[nodiscard]] static U32 part(U32 codes, size_t which) {
    return which == 0 ? codes : simd::as<U32>(simd::as<simd::U16>(codes) >> 8);
  }
};

#ifdef __wasm_relaxed_simd__
// For codes below 128, by bytes. Sums have 16 bits and may wrap on the way, so long as half a group of
// centred codes, times 127, fits: 16 codes up to 16, or 8 up to 32.
struct SmallBytes {
  using Sum = simd::U16;
  static constexpr size_t kParts = 1;
  static constexpr float kLevels = 127;
  static constexpr float kUnit = 1;

  [[nodiscard]] static U32 part(U32 codes, size_t /*which*/) { return codes; }
  static Sum multiply(U32 part, U32 word) { return simd::multiplyBytePairs(word, part); }
  [[nodiscard]] I32 total(Sum sum) const { return simd::multiplyPairs(simd::as<simd::I16>(sum), ones); }
  static uint32_t start(U32 sums) { return ((sums[0] + sums[1]) & 0xFFFF) | ((sums[2] + sums[3]) << 16); }

  simd::I16 ones = simd::pinned<int16_t>(1);
};

using SmallCodes = SmallBytes;
#else
using SmallCodes = SmallPairs;
#endif

// How every kernel ends a group.
inline F32 addGroup(F32 total, I32 sums, F32 scales, F32 activationScale) {
  return simd::madd(simd::toFloats(sums), scales * activationScale, total);
}

}  // namespace ht::kernels
