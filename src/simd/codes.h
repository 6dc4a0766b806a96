#pragma once

#include "simd/vec.h"

// Small integer codes, sixteen to a vector. They travel as U32, since x86 cannot shift single bytes.
namespace ht::simd {

inline U32 loadBytes(const void* from) { return as<U32>(wasm_v128_load(from)); }
inline void storeBytes(void* to, U32 bytes) { wasm_v128_store(to, as<v128_t>(bytes)); }

// Four bytes of any alignment, in every lane.
template <class V = U32>
inline V loadInEachLane(const void* from) {
  return as<V>(wasm_v128_load32_splat(from));
}

// Four 16-bit values, each in the upper half of its lane.
inline U32 loadUpperHalves(const void* from) { return joinLow(U16{}, as<U16>(wasm_v128_load64_zero(from))); }

// Four 16-bit values from each of two places.
inline U16 loadFourAndFour(const void* first, const void* second) {
  return as<U16>(wasm_v128_load64_lane(second, wasm_v128_load64_zero(first), 1));
}

constexpr uint32_t inEachByte(uint8_t byte) { return 0x01010101U * byte; }

// `width` bits of each byte, from bit `first` up.
inline U32 bitsOfBytes(U32 bytes, uint32_t first, uint32_t width) {
  return (bytes >> first) & inEachByte((1U << width) - 1);
}

inline U32 subtractFromBytes(U32 bytes, uint8_t amount) { return as<U32>(as<Vec<uint8_t>>(bytes) - amount); }

// Each position is below 16.
inline U32 lookUpBytes(U32 table, U32 positions) {
  return as<U32>(wasm_i8x16_swizzle(as<v128_t>(table), as<v128_t>(positions)));
}

inline void widenSignedBytes(U32 bytes, I32 (&wide)[4]) {
  const v128_t low = wasm_i16x8_extend_low_i8x16(as<v128_t>(bytes));
  const v128_t high = wasm_i16x8_extend_high_i8x16(as<v128_t>(bytes));
  wide[0] = wasm_i32x4_extend_low_i16x8(low);
  wide[1] = wasm_i32x4_extend_high_i16x8(low);
  wide[2] = wasm_i32x4_extend_low_i16x8(high);
  wide[3] = wasm_i32x4_extend_high_i16x8(high);
}

// Takes four vectors, and saturates.
inline U32 narrowToSignedBytes(const I32* wide) {
  return as<U32>(wasm_i8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(wide[0], wide[1]),
                                         wasm_i16x8_narrow_i32x4(wide[2], wide[3])));
}

#ifdef __wasm_relaxed_simd__
// Each 16-bit lane is the sum of two products. Engines agree only while the bytes of `small` are below 128.
inline U16 multiplyBytePairs(U32 signedBytes, U32 small) {
  return as<U16>(wasm_i16x8_relaxed_dot_i8x16_i7x16(as<v128_t>(signedBytes), as<v128_t>(small)));
}
#endif

// Ties go to even, and magnitudes must be below 2^22. A sum with 1.5 * 2^23 has a last bit worth 1, so its
// low bits are the integer. The conversion instruction is six on x86.
inline I32 nearestIntegers(F32 x) { return as<I32>(x + 0x1.8p23F) - as<int32_t>(0x1.8p23F); }

inline F32 nearest(F32 x) { return as<F32>(wasm_f32x4_nearest(as<v128_t>(x))); }
inline F32 truncated(F32 x) { return as<F32>(wasm_f32x4_trunc(as<v128_t>(x))); }

// Of lanes that are not NaN, in every lane.
inline F32 largestLane(F32 x) {
  x = quickMax(x, __builtin_shufflevector(x, x, 2, 3, 0, 1));
  return quickMax(x, __builtin_shufflevector(x, x, 1, 0, 3, 2));
}

}  // namespace ht::simd
