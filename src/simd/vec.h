#pragma once

#include <wasm_simd128.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Vectors take the ordinary operators. Comparisons give masks, and `mask ? a : b` selects.
namespace ht::simd {

template <class T>
using Vec [[gnu::vector_size(16)]] = T;

using F32 = Vec<float>;
using F64 = Vec<double>;
using I32 = Vec<int32_t>;
using U32 = Vec<uint32_t>;
using I16 = Vec<int16_t>;
using U16 = Vec<uint16_t>;
using U64 = Vec<uint64_t>;

template <class T>
inline constexpr size_t kLanes = 16 / sizeof(T);

#ifdef __wasm_relaxed_simd__
inline constexpr bool kRelaxed = true;
#else
inline constexpr bool kRelaxed = false;
#endif

template <class To, class From>
inline To as(From value) {
  return std::bit_cast<To>(value);
}

template <class T>
inline Vec<T> splat(T value) {
  if constexpr (sizeof(T) == 2) return Vec<T>{value, value, value, value, value, value, value, value};
  if constexpr (sizeof(T) == 4) return Vec<T>{value, value, value, value};
  if constexpr (sizeof(T) == 8) return Vec<T>{value, value};
}

// Defined out of line, so that no compiler knows its value.
extern const U32 kOpaqueZero;

// A constant that is made once, before the loop. LLVM and Binaryen repeat a visible one at each use, and V8
// on x86 then rebuilds it from three instructions every time round.
template <class T>
inline Vec<T> pinned(T value) {
  return as<Vec<T>>(as<U32>(splat(value)) ^ kOpaqueZero);
}

// Makes LLVM finish the value here. It would otherwise put the work off to the end of the loop's body, and
// V8, which keeps that order, would run out of registers.
template <class V>
inline void settle(V& value) {
  asm volatile("" : "+r"(value));
}

template <class T>
inline Vec<T> load(const T* from) {
  return as<Vec<T>>(wasm_v128_load(from));
}

template <class T>
inline void store(T* to, Vec<T> value) {
  wasm_v128_store(to, as<v128_t>(value));
}

// Fewer than a whole vector, padded with zeros. Reads nothing past the last element.
template <class T>
inline Vec<T> loadPartial(const T* from, size_t count) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(from);
  const size_t length = count * sizeof(T);
  uint64_t whole = 0;
  uint64_t rest = 0;
  uint32_t word = 0;
  uint16_t half = 0;
  if (length & 8) std::memcpy(&whole, bytes, 8);
  if (length & 4) std::memcpy(&word, bytes + (length & 8), 4);
  if (length & 2) std::memcpy(&half, bytes + (length & 12), 2);
  rest = word | (uint64_t{half} << (8 * (length & 4)));
  return as<Vec<T>>((length & 8) ? Vec<uint64_t>{whole, rest} : Vec<uint64_t>{rest, 0});
}

// Any count; those past a whole vector are left.
template <class T>
inline Vec<T> loadUpTo(const T* from, size_t count) {
  return count >= kLanes<T> ? load(from) : loadPartial(from, count);
}

template <class T>
inline void storeUpTo(T* to, Vec<T> value, size_t count) {
  if (count >= kLanes<T>) return store(to, value);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) to[i] = value[i];
}

// a * b + c, rounded once or twice. Code that uses it must be accurate either way.
template <class V>
inline V madd(V a, V b, V c) {
  return (a * b) + c;
}

// c - a * b, likewise.
template <class V>
inline V nmadd(V a, V b, V c) {
  return c - (a * b);
}

#ifdef __wasm_relaxed_simd__
inline F32 nmadd(F32 a, F32 b, F32 c) { return __builtin_wasm_relaxed_nmadd_f32x4(a, b, c); }
inline F64 nmadd(F64 a, F64 b, F64 c) { return __builtin_wasm_relaxed_nmadd_f64x2(a, b, c); }
inline F32 madd(F32 a, F32 b, F32 c) { return __builtin_wasm_relaxed_madd_f32x4(a, b, c); }
inline F64 madd(F64 a, F64 b, F64 c) { return __builtin_wasm_relaxed_madd_f64x2(a, b, c); }
#endif

// One x86 instruction, against eight for the IEEE forms. If either operand is NaN, they give the first.
inline F32 quickMin(F32 a, F32 b) { return __builtin_wasm_pmin_f32x4(a, b); }
inline F32 quickMax(F32 a, F32 b) { return __builtin_wasm_pmax_f32x4(a, b); }
inline F64 quickMin(F64 a, F64 b) { return __builtin_wasm_pmin_f64x2(a, b); }
inline F64 quickMax(F64 a, F64 b) { return __builtin_wasm_pmax_f64x2(a, b); }

template <class V>
inline V min(V a, V b) {
  return __builtin_elementwise_min(a, b);
}

template <class V>
inline V max(V a, V b) {
  return __builtin_elementwise_max(a, b);
}

inline F32 sqrt(F32 a) { return __builtin_wasm_sqrt_f32x4(a); }
inline F64 sqrt(F64 a) { return __builtin_wasm_sqrt_f64x2(a); }
inline F64 floor(F64 a) { return __builtin_wasm_floor_f64x2(a); }
inline F32 floor(F32 a) { return __builtin_wasm_floor_f32x4(a); }
inline F64 nearest(F64 a) { return __builtin_wasm_nearest_f64x2(a); }

// The low and the high four 16-bit lanes, each paired with `high`'s to make 32-bit ones.
inline U32 joinLow(U16 low, U16 high) {
  return as<U32>(__builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11));
}
inline U32 joinHigh(U16 low, U16 high) {
  return as<U32>(__builtin_shufflevector(low, high, 4, 12, 5, 13, 6, 14, 7, 15));
}

// The low half of each lane of `low`, and the high half of `high`'s.
inline U16 blendHalves(U32 low, U32 high) {
  return __builtin_shufflevector(as<U16>(low), as<U16>(high), 0, 9, 2, 11, 4, 13, 6, 15);
}

inline U16 packSaturating(I32 a, I32 b) { return as<U16>(wasm_i16x8_narrow_i32x4(a, b)); }

// The even 16-bit lanes, sign-extended and multiplied by `factor`'s, plus the same of the odd ones.
inline I32 multiplyPairs(I16 a, I16 factor) {
  return wasm_i32x4_dot_i16x8(as<v128_t>(a), as<v128_t>(factor));
}

inline F32 toFloats(I32 integers) {
  // If LLVM sees that they are not negative, it picks the unsigned conversion, which is eight instructions on
  // x86.
  asm("" : "+r"(integers));
  return __builtin_convertvector(integers, F32);
}

inline F64 widenLow(F32 a) { return as<F64>(wasm_f64x2_promote_low_f32x4(as<v128_t>(a))); }
inline F64 widenHigh(F32 a) { return widenLow(__builtin_shufflevector(a, a, 2, 3, 2, 3)); }
inline F32 narrowBoth(F64 low, F64 high) {
  const auto narrow = [](F64 a) { return as<F32>(wasm_f32x4_demote_f64x2_zero(as<v128_t>(a))); };
  return __builtin_shufflevector(narrow(low), narrow(high), 0, 1, 4, 5);
}

template <class V>
inline bool any(V mask) {
  return wasm_v128_any_true(as<v128_t>(mask));
}

inline bool noneZero(U16 a) { return wasm_i16x8_all_true(as<v128_t>(a)); }

inline float sumLanes(F32 a) { return (a[0] + a[2]) + (a[1] + a[3]); }

// One round of a transposition: the lanes of a and b alternately, from their first or second halves.
template <class T>
inline void interleave(Vec<T> a, Vec<T> b, Vec<T>& first, Vec<T>& second) {
  if constexpr (sizeof(T) == 2) {
    first = as<Vec<T>>(joinLow(a, b));
    second = as<Vec<T>>(joinHigh(a, b));
  } else if constexpr (sizeof(T) == 8) {
    first = __builtin_shufflevector(a, b, 0, 2);
    second = __builtin_shufflevector(a, b, 1, 3);
  } else {
    first = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    second = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  }
  // Hides the result, or LLVM folds the rounds into masks that match no native instruction.
  asm("" : "+r"(first), "+r"(second));
}

// Takes four vectors of 32-bit lanes. Lane i is the sum of those of rows[i], in the order of sumLanes.
template <class V>
inline V sumLanesOfEach(const V* rows) {
  const auto fold = [](V a, V b) {
    U32 first;
    U32 second;
    interleave<uint32_t>(as<U32>(a), as<U32>(b), first, second);
    return as<V>(first) + as<V>(second);
  };
  return fold(fold(rows[0], rows[2]), fold(rows[1], rows[3]));
}

// Interleaving row i with row i + n/2, log2(n) times, transposes n rows of n lanes.
template <class T>
inline void transpose(Vec<T> (&rows)[kLanes<T>]) {
  constexpr size_t kCount = kLanes<T>;
#pragma unroll
  for (size_t round = 1; round < kCount; round *= 2) {
    Vec<T> mixed[kCount];
#pragma unroll
    for (size_t i = 0; i < kCount / 2; ++i)
      interleave<T>(rows[i], rows[i + (kCount / 2)], mixed[2 * i], mixed[(2 * i) + 1]);
#pragma unroll
    for (size_t i = 0; i < kCount; ++i) rows[i] = mixed[i];
  }
}

}  // namespace ht::simd
