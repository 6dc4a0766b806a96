#include "kernels/division.h"

#include <cmath>

#include "simd/math.h"

namespace ht::kernels {
namespace {

using namespace simd;

// fmod takes a step for each bit of the quotient. One of 26 bits has exact products with both halves of b.
F64 remainderTowardZero(F64 a, F64 b) {
  const F64 quotient = withSignOf(floor(abs(a / b)), a / b);
  const F64 high = as<F64>(as<U64>(b) >> 27 << 27);
  F64 rest = (a - (quotient * high)) - (quotient * (b - high));
  // The quotient may have rounded up to an integer.
  rest = ((rest != 0) & ((rest < 0) ^ (a < 0))) ? rest + withSignOf(abs(b), a) : rest;
  if (!any(~((abs(quotient) < 0x1p26) & (abs(a) < 0x1p1000) & (abs(b) < 0x1p1000)))) return rest;
  return F64{std::fmod(a[0], b[0]), std::fmod(a[1], b[1])};
}

// From the exact remainder, since floor(a / b) is one too high when the quotient rounds up to an integer.
template <class V>
Division<V> divideBy(V a, V b, V rest) {
  const auto below = (rest != 0) & ((rest < 0) ^ (b < 0));
  const V quotient = ((a - rest) / b) - (below ? constant<V>(1) : V{});
  const V whole = floor(quotient);
  const V rounded =
      quotient == 0 ? withSignOf(V{}, a / b) : (quotient - whole > constant<V>(0.5) ? whole + 1 : whole);
  return {b == 0 ? a / b : rounded, rest == 0 ? withSignOf(V{}, b) : (below ? rest + b : rest)};
}

[[gnu::noinline]] Division<F32> divideExactly(F32 a, F32 b) {
  F32 rest{};
#pragma clang loop unroll(disable)
  for (int lane = 0; lane < 4; ++lane)
    rest[lane] = static_cast<float>(std::fmod(double{a[lane]}, double{b[lane]}));
  return divideBy(a, b, rest);
}

// In float64, a small quotient of two float32 values never rounds to an integer, and its product is exact.
template <bool kRemainder>
struct DivideFloats {
  F32 operator()(F32 a, F32 b) const {
    const F64 low = floor(widenLow(a) / widenLow(b));
    const F64 high = floor(widenHigh(a) / widenHigh(b));
    F32 result = narrowBoth(low, high);
    const I32 isPlain = (abs(result) < pinned(kRemainder ? 0x1p28F : 0x1p21F)) & (abs(b) < pinned(kInfinity));
    if constexpr (kRemainder) {
      result = withSignOf(
          abs(narrowBoth(nmadd(low, widenLow(b), widenLow(a)), nmadd(high, widenHigh(b), widenHigh(a)))), b);
    }
    if (any(~isPlain)) [[unlikely]] {
      return kRemainder ? divideExactly(a, b).remainder : divideExactly(a, b).quotient;
    }
    return result;
  }

  F64 operator()(F64 a, F64 b) const {
    const Division<F64> result = divideBy(a, b, remainderTowardZero(a, b));
    return kRemainder ? result.remainder : result.quotient;
  }
};

}  // namespace

void floorDiv32(const void* const* in, void* out, size_t count) {
  vectorLoop<DivideFloats<false>, float, 0, 1>(in, out, count);
}

void mod32(const void* const* in, void* out, size_t count) {
  vectorLoop<DivideFloats<true>, float, 0, 1>(in, out, count);
}

void floorDiv64(const void* const* in, void* out, size_t count) {
  vectorLoop<DivideFloats<false>, double, 0, 1>(in, out, count);
}

void mod64(const void* const* in, void* out, size_t count) {
  vectorLoop<DivideFloats<true>, double, 0, 1>(in, out, count);
}

}  // namespace ht::kernels
