#pragma once

#include "simd/vec.h"

namespace ht::simd {

using U8 = Vec<uint8_t>;

// Eight bytes, each extended to 16 bits as its type is.
inline I16 loadWidened(const int8_t* from) { return as<I16>(wasm_i16x8_load8x8(from)); }
inline I16 loadWidened(const uint8_t* from) { return as<I16>(wasm_u16x8_load8x8(from)); }

inline F32 toFloats(I32 values) { return __builtin_convertvector(values, F32); }

// Takes four vectors. Lane i is the sum of the lanes of rows[i].
inline I32 sumLanesOfEach(const I32* rows) {
  const auto fold = [](I32 a, I32 b) {
    I32 first;
    I32 second;
    interleave<int32_t>(a, b, first, second);
    return first + second;
  };
  return fold(fold(rows[0], rows[2]), fold(rows[1], rows[3]));
}

// The same for bytes. Sums of eight fit 16 bits, so the lanes can be added as pairs of those.
inline I32 sumBytesOfEach(const U8* rows) {
  I32 pairs[4];
#pragma unroll
  for (size_t i = 0; i < 4; ++i) pairs[i] = as<I32>((as<U16>(rows[i]) >> 8) + (as<U16>(rows[i]) << 8 >> 8));
  const I32 sums = sumLanesOfEach(pairs);
  return (sums >> 16) + (sums << 16 >> 16);
}

// The set bits of each byte.
class BitCounter {
 public:
  U8 operator()(U8 bytes) const {
#ifdef __wasm_relaxed_simd__
    // On x86, V8's own instruction is this, but loads its constants each time.
    const auto lookUp = [&](U8 nibbles) { return as<U8>(wasm_i8x16_relaxed_swizzle(table_, as<v128_t>(nibbles & low_))); };
    return lookUp(bytes) + lookUp(as<U8>(as<U16>(bytes) >> 4));
#else
    return as<U8>(wasm_i8x16_popcnt(as<v128_t>(bytes)));
#endif
  }

 private:
#ifdef __wasm_relaxed_simd__
  U8 low_ = as<U8>(pinned(0x0F0F0F0FU));
  v128_t table_ = as<v128_t>(as<U32>(U8{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4}) ^ kOpaqueZero);
#endif
};

}  // namespace ht::simd
