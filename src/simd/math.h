#pragma once

#include <cmath>
#include <limits>

#include "simd/vec.h"

// Real functions of four float32 values. scripts/fit_polynomials.py derives the coefficients.
namespace ht::simd {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// ln 2 in two parts. The first has so few bits that its product with any exponent is exact.
inline constexpr float kLn2High = 0x1.62ep-1F;
inline constexpr float kLn2Low = 3.1946183e-5F;

// Highest power first.
template <class... Rest>
inline F32 polynomial(F32 x, float leading, Rest... rest) {
  F32 sum = pinned(leading);
  ((sum = madd(sum, x, pinned(rest))), ...);
  return sum;
}

inline F32 abs(F32 x) { return as<F32>(as<U32>(x) & pinned(0x7FFFFFFFU)); }
inline F32 withSignOf(F32 magnitude, F32 x) {
  return as<F32>(as<U32>(magnitude) | (as<U32>(x) & pinned(0x80000000U)));
}

// e^x = fraction * 2^exponent
struct ExpParts {
  F32 fraction;
  F32 excess;    // The fraction less 1, before that sum rounds it.
  U32 exponent;  // Shifted into a float's exponent field.
};

inline ExpParts expParts(F32 x) {
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
  const F32 rounder = pinned(0x1.8p23F);
  const F32 shifted = madd(x, pinned(1.44269504F), rounder);
  const F32 n = shifted - rounder;
  const F32 r = madd(n, pinned(-kLn2Low), madd(n, pinned(-kLn2High), x));
  const F32 tail = polynomial(r, 0.0013820967F, 0.008368672F, 0.041668262F, 0.16666521F, 0.49999994F);
  const F32 excess = madd(tail, r * r, r);
  return {.fraction = excess + pinned(1.0F), .excess = excess, .exponent = as<U32>(shifted) << 23};
}

// For |x| < 87, where the result is a normal float.
inline F32 expInRange(F32 x) {
  const ExpParts parts = expParts(x);
  return as<F32>(as<U32>(parts.fraction) + parts.exponent);
}

// Scales in two steps, so that the last one overflows or rounds to a subnormal. Results that must be 0 are
// made from a zero, since masked scores are common and underflow is slow.
inline F32 expAnywhere(F32 x) {
  const I32 vanishes = x < -104.0F;
  const F32 clamped = quickMin(vanishes ? F32{} : x, splat(89.0F));
  const ExpParts parts = expParts(clamped);
  const I32 negative = clamped < 0.0F;
  const U32 step = negative ? splat(-32U << 23) : splat(32U << 23);
  const F32 scale = as<F32>(parts.exponent - step + (127U << 23));
  return vanishes ? F32{} : parts.fraction * scale * as<F32>(step + (127U << 23));
}

inline F32 exp(F32 x) {
  if (any(~(abs(x) < pinned(87.0F)))) [[unlikely]] {
    return expAnywhere(x);
  }
  return expInRange(x);
}

// e^x - 1 for x of 0 or less, as 2^n (fraction - 1) + (2^n - 1). Below -18 it rounds to -1.
inline F32 expm1OfNegative(F32 x) {
  const ExpParts parts = expParts(quickMax(x, pinned(-18.0F)));
  const F32 power = as<F32>(parts.exponent + pinned(127U << 23));
  return madd(power, parts.excess, power - pinned(1.0F));
}

// x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
inline F32 log(F32 x) {
  const I32 subnormal = x < pinned(0x1p-126F);
  const U32 bits = as<U32>(subnormal ? x * pinned(0x1p23F) : x);
  const I32 exponent = as<I32>(bits - pinned(as<uint32_t>(0.70710677F))) >> 23;
  const F32 f = as<F32>(bits - (as<U32>(exponent) << 23)) - pinned(1.0F);
  const F32 n = __builtin_convertvector(exponent - (subnormal & pinned(23)), F32);
  const F32 tail = polynomial(f, -0.0762317F, 0.12914729F, -0.132475F, 0.14180596F, -0.1660843F, 0.20002013F,
                              -0.2500161F, 0.33333325F, -0.49999988F);
  const F32 result = madd(n, pinned(kLn2High), f + madd(tail, f * f, n * pinned(kLn2Low)));
  const I32 ordinary = (x > F32{}) & (x < pinned(kInfinity));
  if (!any(~ordinary)) [[likely]] {
    return result;
  }
  return ordinary ? result : (x == 0.0F ? splat(-kInfinity) : (x < 0.0F ? splat(NAN) : x));
}

// log(1 + x) for x from 0 to 1. The second term makes up for the rounding of 1 + x.
inline F32 log1pOfFraction(F32 x) {
  const F32 sum = x + pinned(1.0F);
  return log(sum) + ((x - (sum - pinned(1.0F))) / sum);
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
