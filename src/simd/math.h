#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "simd/vec.h"

// Real functions of vectors. scripts/fit_polynomials.py derives the coefficients.
namespace ht::simd {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// ln 2 in two parts. The first has so few bits that its product with any exponent is exact.
inline constexpr float kLn2High = 0x1.62ep-1F;
inline constexpr float kLn2Low = 3.1946183e-5F;
inline constexpr double kLn2High64 = 0x1.62e42feep-1;
inline constexpr double kLn2Low64 = 1.9082149292705877e-10;

// What the functions that serve both widths need to know of each.
template <class V>
struct Format;

template <>
struct Format<F32> {
  using Scalar = float;
  using Word = uint32_t;
  static constexpr Word kFractionBits = 23;
  static constexpr Word kBias = 127;
  // e^x is normal within the first, rounds to 0 below the second, and overflows at the third.
  static constexpr Scalar kExpRange = 87, kExpVanishes = -104, kExpOverflows = 89;
};

template <>
struct Format<F64> {
  using Scalar = double;
  using Word = uint64_t;
  static constexpr Word kFractionBits = 52;
  static constexpr Word kBias = 1023;
  static constexpr Scalar kExpRange = 708, kExpVanishes = -746, kExpOverflows = 710;
};

template <class V>
using BitsOf = Vec<typename Format<V>::Word>;

template <class V>
inline V constant(double value) {
  return pinned(static_cast<Format<V>::Scalar>(value));
}

// An integer, shifted into the exponent field.
template <class V>
inline BitsOf<V> exponentField(int value) {
  return pinned(static_cast<Format<V>::Word>(value) << Format<V>::kFractionBits);
}

// Highest power first.
template <class V, class... Rest>
inline V polynomial(V x, typename Format<V>::Scalar leading, Rest... rest) {
  V sum = pinned(leading);
  ((sum = madd(sum, x, pinned(rest))), ...);
  return sum;
}

template <class V>
inline V abs(V x) {
  return as<V>(as<BitsOf<V>>(x) & pinned(~typename Format<V>::Word{0} >> 1));
}

template <class V>
inline V withSignOf(V magnitude, V x) {
  return as<V>(as<BitsOf<V>>(magnitude) | (as<BitsOf<V>>(x) & as<BitsOf<V>>(constant<V>(-0.0))));
}

// e^x = (1 + excess) * 2^exponent
template <class V>
struct ExpParts {
  V excess;
  BitsOf<V> exponent;  // Shifted into the exponent field.
};

inline ExpParts<F32> expParts(F32 x) {
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
  const F32 rounder = pinned(0x1.8p23F);
  const F32 shifted = madd(x, pinned(1.44269504F), rounder);
  const F32 n = shifted - rounder;
  const F32 r = madd(n, pinned(-kLn2Low), madd(n, pinned(-kLn2High), x));
  const F32 tail = polynomial(r, 0.0013820967F, 0.008368672F, 0.041668262F, 0.16666521F, 0.49999994F);
  return {.excess = madd(tail, r * r, r), .exponent = as<U32>(shifted) << 23};
}

// (e^r - 1 - r) / r^2, within half of ln 2. The even and the odd powers go apart, which halves the chain.
inline F64 expTail(F64 r) {
  const F64 even = polynomial(r * r, 2.762012357888969e-07, 2.48015212220707e-05, 0.001388888891726128,
                              0.04166666666662403, 0.5000000000000001);
  const F64 odd = polynomial(r * r, 2.5100517067561994e-08, 2.7557268151821757e-06, 0.00019841269863288475,
                             0.008333333333329997, 0.16666666666666669);
  return madd(odd, r, even);
}

inline ExpParts<F64> expParts(F64 x) {
  const F64 rounder = pinned(0x1.8p52);
  const F64 shifted = madd(x, pinned(std::numbers::log2e), rounder);
  const F64 n = shifted - rounder;
  const F64 r = madd(n, pinned(-kLn2Low64), madd(n, pinned(-kLn2High64), x));
  return {.excess = madd(expTail(r), r * r, r), .exponent = as<U64>(shifted) << 52};
}

// For an integer n of up to twice a normal exponent. Adding 1.5 * 2^52 leaves each half in the low bits.
inline F64 timesTwoTo(F64 x, F64 n) {
  const auto twoTo = [](F64 exponent) { return as<F64>(as<U64>(exponent + pinned(0x1.8p52 + 1023)) << 52); };
  const F64 half = floor(n * pinned(0.5));
  return x * twoTo(half) * twoTo(n - half);
}

// Within kExpRange.
template <class V>
inline V expInRange(V x) {
  const ExpParts<V> parts = expParts(x);
  return as<V>(as<BitsOf<V>>(parts.excess + constant<V>(1)) + parts.exponent);
}

// Scales in two steps, so that the last one overflows or rounds to a subnormal. Results that must be 0 are
// made from a zero, since masked scores are common and underflow is slow.
template <class V>
inline V expAnywhere(V x) {
  using Word = Format<V>::Word;
  constexpr Word kStep = Word{64} << Format<V>::kFractionBits;
  constexpr Word kOne = Format<V>::kBias << Format<V>::kFractionBits;
  const auto vanishes = x < Format<V>::kExpVanishes;
  const V clamped = quickMin(vanishes ? V{} : x, splat(Format<V>::kExpOverflows));
  const ExpParts<V> parts = expParts(clamped);
  const BitsOf<V> step = clamped < V{} ? splat(0 - kStep) : splat(kStep);
  const V scale = as<V>(parts.exponent - step + kOne);
  return vanishes ? V{} : (parts.excess + constant<V>(1)) * scale * as<V>(step + kOne);
}

template <class V>
inline V exp(V x) {
  if (any(~(abs(x) < pinned(Format<V>::kExpRange)))) [[unlikely]] {
    return expAnywhere(x);
  }
  return expInRange(x);
}

// 2^n excess + (2^n - 1), halved on the way since 2^n may overflow. Below -40 it rounds to -1.
template <class V>
inline V expm1(V x) {
  const ExpParts<V> parts =
      expParts(quickMin(quickMax(x, constant<V>(-40)), pinned(Format<V>::kExpOverflows)));
  const V half = as<V>(parts.exponent + exponentField<V>(Format<V>::kBias - 1));
  const V result = madd(half, parts.excess, half - constant<V>(0.5));
  return abs(x) < constant<V>(0x1p-60) ? x : result + result;
}

// A positive, finite x is 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
template <class V>
struct LogParts {
  V n;
  V f;
};

inline LogParts<F32> logParts(F32 x) {
  const I32 subnormal = x < pinned(0x1p-126F);
  const U32 bits = as<U32>(subnormal ? x * pinned(0x1p23F) : x);
  const I32 exponent = as<I32>(bits - pinned(as<uint32_t>(0.70710677F))) >> 23;
  return {.n = __builtin_convertvector(exponent - (subnormal & pinned(23)), F32),
          .f = as<F32>(bits - (as<U32>(exponent) << 23)) - pinned(1.0F)};
}

// 64-bit lanes have no conversion, so the biased exponent is written into the low bits of 2^52.
inline LogParts<F64> logParts(F64 x) {
  const auto subnormal = x < pinned(0x1p-1022);
  const U64 bits = as<U64>(subnormal ? x * pinned(0x1p52) : x);
  const U64 one = exponentField<F64>(1023);
  const U64 biased = (bits + (one - pinned(as<uint64_t>(std::numbers::sqrt2 / 2)))) >> 52;
  const F64 bias = subnormal ? pinned(0x1p52 + 1023 + 52) : pinned(0x1p52 + 1023);
  return {.n = as<F64>(biased | as<U64>(pinned(0x1p52))) - bias,
          .f = as<F64>(bits - (biased << 52) + one) - pinned(1.0)};
}

// log(1 + f) - f, plus a small `extra`.
inline F32 logTail(F32 f, F32 extra) {
  const F32 tail = polynomial(f, -0.0762317F, 0.12914729F, -0.132475F, 0.14180596F, -0.1660843F, 0.20002013F,
                              -0.2500161F, 0.33333325F, -0.49999988F);
  return madd(tail, f * f, extra);
}

// log(1 + f) is 2 atanh(s), with s = f / (2 + f), and 2s is f - f^2/2 + s f^2/2.
inline F64 logTail(F64 f, F64 extra) {
  const F64 s = f / (f + pinned(2.0));
  const F64 square = s * s;
  const F64 half = f * f * pinned(0.5);
  const F64 tail =
      polynomial(square, 0.14616576421644387, 0.15331711346672997, 0.18182889433757515, 0.22222211130560726,
                 0.28571428626001427, 0.3999999999989945, 0.666666666666667);
  return madd(s, madd(tail, square, half), extra) - half;
}

// `result`, but any logarithm's own value where x is not positive and finite.
template <class V>
inline V withLogLimits(V result, V x) {
  using Scalar = Format<V>::Scalar;
  const auto ordinary = (x > V{}) & (x < constant<V>(INFINITY));
  if (!any(~ordinary)) [[likely]] {
    return result;
  }
  return ordinary ? result : (x == V{} ? splat<Scalar>(-INFINITY) : (x < V{} ? splat<Scalar>(NAN) : x));
}

// log(x), plus a small `extra`.
template <class V>
inline V logPlus(V x, V extra) {
  constexpr bool kSingle = std::is_same_v<V, F32>;
  const auto [n, f] = logParts(x);
  const V rest = f + logTail(f, (n * constant<V>(kSingle ? kLn2Low : kLn2Low64)) + extra);
  return withLogLimits(madd(n, constant<V>(kSingle ? kLn2High : kLn2High64), rest), x);
}

template <class V>
inline V log(V x) {
  return logPlus(x, -V{});
}

// The extra makes up for the rounding of 1 + x.
template <class V>
inline V log1p(V x) {
  const V sum = x + constant<V>(1);
  const V kept = sum - constant<V>(1);
  return kept == V{} ? x : logPlus(sum, (x - kept) / sum);
}

// Exact for a power of two.
template <class V>
inline V log2(V x) {
  const auto [n, f] = logParts(x);
  return withLogLimits(madd(f + logTail(f, -V{}), constant<V>(std::numbers::log2e), n), x);
}

// The angle of the point (x, y). The ratio of the lesser coordinate to the greater is brought under
// tan(pi/8), by turning the point back by pi/4 if need be.
inline F64 atan2(F64 y, F64 x) {
  constexpr double kQuarter = std::numbers::pi / 4;
  constexpr double kQuarterLow = 3.061616997868383e-17;
  const auto steep = abs(y) > abs(x);
  const F64 most = quickMax(abs(x), abs(y));
  const F64 least = quickMin(abs(x), abs(y));
  // Keeps the sum finite, and a subnormal's product exact enough.
  const F64 scale = most > pinned(1.0) ? pinned(0.5) : pinned(0x1p64);
  const F64 high = most * scale;
  const F64 low = least * scale;
  const auto turned = (low >= high * pinned(std::numbers::sqrt2 - 1)) & (low > F64{});
  const F64 t = low == high ? F64{} : (turned ? low - high : low) / (turned ? low + high : high);
  const F64 square = t * t;
  const F64 tail =
      polynomial(square, -0.01917627151752634, 0.0392311556198723, -0.050854323376990765, 0.05858145587628202,
                 -0.06664511064599371, 0.07692183163650894, -0.09090904576954117, 0.11111111015227572,
                 -0.14285714284666184, 0.19999999999995519, -0.3333333333333333);
  F64 rest = madd(tail * square, t, t);
  F64 quarters = turned ? pinned(1.0) : F64{};
  quarters = steep ? pinned(2.0) - quarters : quarters;
  const auto left = withSignOf(pinned(1.0), x) < F64{};
  quarters = left ? pinned(4.0) - quarters : quarters;
  rest = (steep ^ left) != 0 ? -rest : rest;
  const F64 angle = (quarters * pinned(kQuarter)) + ((quarters * pinned(kQuarterLow)) + rest);
  return ((x == x) & (y == y)) ? withSignOf(angle, y) : x + y;  // NOLINT(misc-redundant-expression)
}

inline F32 tanh(F32 x) {
  const F32 a = quickMin(abs(x), pinned(10.0F));  // tanh(10) rounds to 1.
  const F32 square = a * a;
  const F32 tail = polynomial(square, -0.005692296F, 0.020628167F, -0.053736515F, 0.13331406F, -0.3333328F);
  const F32 far = pinned(1.0F) - (pinned(2.0F) / (expInRange(a + a) + pinned(1.0F)));
  return withSignOf(a >= pinned(0.625F) ? far : madd(tail * square, a, a), x);
}

inline F32 erf(F32 x) {
  const F32 a = quickMin(abs(x), pinned(4.0F));  // erf(4) rounds to 1.
  const F32 near = polynomial(a * a, 7.920368e-05F, -0.00080307614F, 0.005190734F, -0.026855126F, 0.11283618F,
                              -0.3761263F, 0.12837917F);
  const F32 logComplement = polynomial(a - pinned(1.0F), 8.99248e-05F, -0.0014806791F, 0.00945244F,
                                       -0.041262165F, -0.8431724F, -2.6389627F, -1.8496056F);
  return withSignOf(a >= pinned(1.0F) ? pinned(1.0F) - expInRange(logComplement) : madd(near, a, a), x);
}

// The standard normal distribution function, to a few 2^-24 in absolute terms. The fourth root of its tail is
// near a polynomial, which turns negative for good where the tail no longer counts.
inline F32 normalDistribution(F32 x) {
  const F32 root =
      quickMax(polynomial(abs(x), -3.3970555e-06F, 5.8392874e-05F, -0.00030738692F, -3.5164867e-05F,
                          0.003795449F, 0.004649904F, -0.05019785F, -0.167734F, 0.8408964F),
               F32{});
  const F32 square = root * root;
  return pinned(0.5F) + withSignOf(pinned(0.5F) - (square * square), x);
}

// From e^-|x|, which cannot overflow.
inline F32 sigmoid(F32 x) {
  const F32 e = exp(-abs(x));
  return (x > F32{} ? pinned(1.0F) : e) / (e + pinned(1.0F));
}

// sin(x + kQuarters * pi/2). The reduction is in float64, as a float32 can lie very near a multiple of pi/2.
template <int kQuarters>
inline F32 sine(F32 x) {
  const F32 rounder = pinned(0x1.8p23F);
  const F32 shifted = madd(x, pinned(0.63661977F), rounder);
  const F32 n = shifted - rounder;
  // pi/2 in two parts; the first has 33 bits, so its product with n is exact.
  const auto reduce = [](F64 value, F64 turns) {
    return madd(turns, pinned(-6.077100506506192e-11), madd(turns, pinned(-0x1.921fb544p0), value));
  };
  const F32 r = narrowBoth(reduce(widenLow(x), widenLow(n)), reduce(widenHigh(x), widenHigh(n)));
  const F32 square = r * r;
  const F32 sin = madd(polynomial(square, -0.00019518085F, 0.008332188F, -0.16666655F), square * r, r);
  const F32 cos = polynomial(square, 2.4430661e-05F, -0.0013887301F, 0.041666646F, -0.5F, 1.0F);
  const U32 quadrant = as<U32>(shifted) + kQuarters;
  F32 result = as<F32>(as<U32>((quadrant << 31) != 0 ? cos : sin) ^ (quadrant >> 1 << 31));
  if constexpr (kQuarters == 0) result = x == F32{} ? x : result;

  // Beyond this, rounding x * 2/pi in float32 can leave r outside the polynomials' range.
  const I32 large = abs(x) > pinned(8192.0F);
  if (any(large)) [[unlikely]] {
    for (int lane = 0; lane < 4; ++lane) {
      const double value = x[lane];
      if (large[lane] != 0)
        result[lane] = static_cast<float>(kQuarters == 0 ? std::sin(value) : std::cos(value));
    }
  }
  return result;
}

}  // namespace ht::simd
