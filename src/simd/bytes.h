#pragma once

#include <array>

#include "simd/vec.h"

namespace ht::simd {

using U8 = Vec<uint8_t>;

// Eight bytes, each extended to 16 bits as its type is.
inline I16 loadWidened(const int8_t* from) { return as<I16>(wasm_i16x8_load8x8(from)); }
inline I16 loadWidened(const uint8_t* from) { return as<I16>(wasm_u16x8_load8x8(from)); }

// The even and the odd ones of sixteen bytes, extended in the same way.
class ByteSplitter {
 public:
  std::array<I16, 2> operator()(const uint8_t* from) const {
    const U16 pairs = as<U16>(load(from));
    return {as<I16>(pairs & low_), as<I16>(pairs >> 8)};
  }

  std::array<I16, 2> operator()(const int8_t* from) const {
    const I16 pairs = as<I16>(load(from));
#ifdef __wasm_relaxed_simd__
    return {as<I16>(wasm_i16x8_relaxed_dot_i8x16_i7x16(as<v128_t>(pairs), as<v128_t>(one_))), pairs >> 8};
#else
    return {as<I16>(as<U16>(pairs) << 8) >> 8, pairs >> 8};
#endif
  }

  // 256 times those, which takes signed bytes one step less.
  std::array<I16, 2> scaled(const void* from) const {
    const U16 pairs = load(static_cast<const uint16_t*>(from));
    return {as<I16>(pairs << 8), as<I16>(pairs & high_)};
  }

 private:
  U16 low_ = pinned<uint16_t>(0xFF);
  U16 high_ = pinned<uint16_t>(0xFF00);
  [[maybe_unused]] U16 one_ = pinned<uint16_t>(1);
};

// Eight bytes from each place, alternately.
inline U16 zipEightBytes(const void* first, const void* second) {
  const U8 a = as<U8>(wasm_v128_load64_zero(first));
  const U8 b = as<U8>(wasm_v128_load64_zero(second));
  U16 pairs = as<U16>(__builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  asm("" : "+r"(pairs));  // As in interleave.
  return pairs;
}

inline U8 clampToBytes(I32 a, I32 b, I32 c, I32 d) {
  return as<U8>(wasm_u8x16_narrow_i16x8(as<v128_t>(packSaturating(a, b)), as<v128_t>(packSaturating(c, d))));
}

// The table's entry for each index, which is below 16.
inline U8 lookUp(U8 table, U8 indices) {
#ifdef __wasm_relaxed_simd__
  return as<U8>(wasm_i8x16_relaxed_swizzle(as<v128_t>(table), as<v128_t>(indices)));
#else
  return as<U8>(wasm_i8x16_swizzle(as<v128_t>(table), as<v128_t>(indices)));
#endif
}

// The sum of the four bytes of each lane.
inline I32 sumBytesOfLanes(U32 lanes) {
  const U32 pairs = as<U32>((as<U16>(lanes) >> 8) + (as<U16>(lanes) << 8 >> 8));
  return as<I32>((pairs >> 16) + (pairs << 16 >> 16));
}

// The set bits of each byte.
class BitCounter {
 public:
  U8 operator()(U8 bytes) const {
#ifdef __wasm_relaxed_simd__
    // On x86, V8's own instruction is this, but loads its constants each time.
    return lookUp(table_, bytes & low_) + lookUp(table_, as<U8>(as<U16>(bytes) >> 4) & low_);
#else
    return as<U8>(wasm_i8x16_popcnt(as<v128_t>(bytes)));
#endif
  }

 private:
#ifdef __wasm_relaxed_simd__
  U8 low_ = as<U8>(pinned(0x0F0F0F0FU));
  U8 table_ = as<U8>(as<U32>(U8{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4}) ^ kOpaqueZero);
#endif
};

}  // namespace ht::simd
