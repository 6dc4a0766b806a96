// x^y in float64, as e^(y log x) with about 65 bits on the way. It errs by under half an ULP before its last
// rounding, so a power that float64 can hold is exact. The C library's needs 5 KB of tables.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/power.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using namespace simd;

// Its two halves are loops of their own, since one chain of both is too long for the processor to overlap.
constexpr size_t kPiece = 256;

// A number as the sum of two.
struct Parts {
  F64 high;
  F64 low;
};

template <int kBits>
F64 leadingBits(F64 x) {
  return as<F64>(as<U64>(x) & pinned(~uint64_t{0} << (53 - kBits)));
}

F64 infinity() { return constant<F64>(INFINITY); }

// Exact, if a is the larger or 0.
Parts sumOf(F64 a, F64 b) { return {a + b, (a - (a + b)) + b}; }

// log(1 + f) is 2 atanh(f / (2 + f)). That is 2 atanh(c) + 2 atanh(d) for a c of 17 bits, whose cube is
// exact, and a tiny d. The high part has 26 bits.
Parts logarithmOf(F64 x) {
  const auto [n, f] = logParts(x);
  const F64 two = pinned(2.0);
  const F64 twoThirds = pinned(2.0 / 3);
  const F64 c = leadingBits<17>(f / (two + f));
  const F64 top = leadingBits<27>(f);
  const F64 d = (((f - (c + c)) - (c * top)) - (c * (f - top))) / ((two + f) - (c * f));
  const F64 cube = c * c * c;
  const F64 cubic = leadingBits<51>(cube * twoThirds);
  const F64 series = polynomial(c * c, 2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11,
                                2.0 / 9, 2.0 / 7, 2.0 / 5);
  const Parts first = sumOf(n * pinned(kLn2High64), c + c);
  const Parts second = sumOf(first.high, cubic);
  const F64 crumbs = (first.low + second.low) + (((cube - (pinned(1.5) * cubic)) + (d * d * d)) * twoThirds);
  const F64 low = (crumbs + (n * pinned(kLn2Low64)) + (d + d)) + (cube * (c * c) * series);
  const F64 high = leadingBits<26>(second.high + low);
  return {high, (second.high - high) + low};
}

Parts exponentOf(F64 x, F64 y) {
  const Parts logarithm = logarithmOf(abs(x));
  const F64 top = leadingBits<26>(y);
  const F64 high =
      x == 0 ? -(y * infinity()) : (abs(x) == infinity() ? y * infinity() : top * logarithm.high);
  const auto inRange = abs(high) < pinned(800.0);
  return {inRange ? high : withSignOf(pinned(800.0), high),
          inRange ? ((y - top) * logarithm.high) + (y * logarithm.low) : F64{}};
}

F64 exponentialOf(Parts exponent) {
  const F64 n = nearest(exponent.high * pinned(std::numbers::log2e));
  const Parts r = sumOf(exponent.high - (n * pinned(kLn2High64)), exponent.low - (n * pinned(kLn2Low64)));
  const Parts start = sumOf(pinned(1.0), r.high);
  const F64 rest = madd(expTail(r.high), r.high * r.high, start.low + (r.low * start.high));
  return timesTwoTo(start.high + rest, n);
}

// An odd exponent keeps the sign, and a fraction has no answer for a negative base.
F64 withSpecialCases(F64 magnitude, F64 x, F64 y) {
  F64 result = abs(x) == pinned(1.0) ? pinned(1.0) : magnitude;
  result = (y * pinned(0.5)) - floor(y * pinned(0.5)) == pinned(0.5) ? withSignOf(result, x) : result;
  const auto eitherIsNaN = (x != x) | (y != y);  // NOLINT(misc-redundant-expression)
  result = (((x < 0) & (x > -infinity()) & (floor(y) != y)) | eitherIsNaN) ? splat<double>(NAN) : result;
  return ((x == pinned(1.0)) | (y == 0)) ? pinned(1.0) : result;
}

}  // namespace

void power64(const void* const* in, void* out, size_t count) {
  const size_t whole = count - (count % 2);
  Parts exponents[kPiece / 2];
  for (size_t start = 0; start < whole; start += kPiece) {
    const double* x = static_cast<const double*>(in[0]) + start;
    const double* y = static_cast<const double*>(in[1]) + start;
    double* results = static_cast<double*>(out) + start;
    const size_t length = std::min(kPiece, whole - start);
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < length; i += 2) exponents[i / 2] = exponentOf(load(x + i), load(y + i));
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < length; i += 2) {
      const F64 base = load(x + i);
      const F64 power = load(y + i);
      const F64 result = exponentialOf(exponents[i / 2]);
      const bool isPlain = !any(~((base > 0) & (base < infinity()) & (abs(power) < infinity())));
      store(results + i,
            power == pinned(2.0) ? base * base : (isPlain ? result : withSpecialCases(result, base, power)));
    }
  }
  if (whole < count) finishVectorLoop(power64, in, 2, out, whole, count, sizeof(double));
}

double realPower(double base, double exponent) {
  const void* const in[] = {&base, &exponent};
  double result = 0;
  power64(in, &result, 1);
  return result;
}

}  // namespace ht::kernels
