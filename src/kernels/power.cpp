#include "kernels/power.h"

#include <algorithm>
#include <cmath>

#include "kernels/unary.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using namespace simd;

// A float32 power is 2^(y log2 x) in float64, to about 2^-32, for finite operands and a y other than 0. Its
// two halves are loops of their own, since one chain of both is too long for the processor to overlap.
constexpr size_t kPiece = 256;

// The logarithm is 2 atanh(s) as in math.h, with fewer terms. Gives whether some operand may be special.
bool findExponents(const float* bases, const float* powers, double* exponents, size_t count) {
  U32 highest{};  // A sign, infinity and NaN all reach the bits of infinity, and so does 0 less one.
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; i += 4) {
    const F32 x = abs(load(bases + i));
    highest = max(highest, max(as<U32>(load(bases + i)), as<U32>(abs(load(powers + i))) + ~U32{}));
    const auto [n, f] = logParts(x);
    const F32 limit = x == F32{} ? pinned(-kInfinity) : n;
    const auto half = [&](auto widen) {
      const F64 s = widen(f) / (widen(f) + pinned(2.0));
      const F64 ratio = polynomial(s * s, 0.2828870394156083, 0.3199066703689245, 0.4122092271136529,
                                   0.5770779426322548, 0.9617966941123531, 2.8853900817778504);
      return madd(s, ratio, widen(limit)) * widen(load(powers + i));
    };
    store(exponents + i, half(widenLow));
    store(exponents + i + 2, half(widenHigh));
  }
  return any(highest >= as<uint32_t>(kInfinity) - 1);
}

F64 twoToThe(F64 unbounded) {
  const F64 exponent = quickMin(quickMax(unbounded, pinned(-200.0)), pinned(200.0));
  const F64 shifted = exponent + pinned(0x1.8p52);
  const F64 r = exponent - (shifted - pinned(0x1.8p52));
  const F64 slope =
      polynomial(r, 1.529737104708718e-05, 0.0001546144590337623, 0.0013333502238967467, 0.009618056675512809,
                 0.055504108840193675, 0.24022650922302874, 0.693147180559934);
  return as<F64>(as<U64>(madd(slope, r, pinned(1.0))) + (as<U64>(shifted) << 52));
}

void raiseTwo(const double* exponents, float* out, size_t count) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; i += 4)
    store(out + i, narrowBoth(twoToThe(load(exponents + i)), twoToThe(load(exponents + i + 2))));
}

// From the power of |x| to that of x.
void mendSpecialPowers(const float* bases, const float* powers, float* out, size_t count) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; i += 4) {
    const F32 x = load(bases + i);
    const F32 y = load(powers + i);
    const I32 isPlain = (abs(x) < pinned(kInfinity)) & (abs(y) < pinned(kInfinity)) & (y != F32{});
    if (!any(~isPlain | (as<I32>(x) < 0))) continue;
    // An odd exponent keeps the sign, and a fraction has no answer for a negative base.
    const F32 result = (y * 0.5F) - floor(y * 0.5F) == 0.5F ? withSignOf(load(out + i), x) : load(out + i);
    store(out + i, ((x < F32{}) & (floor(y) != y)) ? splat(NAN) : result);
    if (!any(~isPlain)) continue;
#pragma clang loop unroll(disable)
    for (size_t at = i; at < i + 4; ++at) {
      if (isPlain[at - i] == 0) out[at] = static_cast<float>(realPower(bases[at], powers[at]));
    }
  }
}

// By squaring in float64, so that it rounds once.
struct WholePower {
  F32 operator()(F32 x, F32 y) const {
    const auto exponent = static_cast<int32_t>(y[0]);
    F64 low = widenLow(x);
    F64 high = widenHigh(x);
    F64 lows = pinned(1.0);
    F64 highs = lows;
#pragma clang loop unroll(disable)
    for (uint32_t bits = std::abs(exponent); bits != 0; bits >>= 1, low *= low, high *= high) {
      if (bits % 2 == 0) continue;
      lows *= low;
      highs *= high;
    }
    return exponent < 0 ? narrowBoth(1 / lows, 1 / highs) : narrowBoth(lows, highs);
  }
};

constexpr MapKernels kCube = ofArity<1>([]<RealVector V>(V x) {
  if constexpr (DoubleVector<V>) {
    return x * x * x;
  } else {
    return narrowBoth(widenLow(x) * widenLow(x) * widenLow(x), widenHigh(x) * widenHigh(x) * widenHigh(x));
  }
});

// Unlike a square root, it takes -0 to 0 and -infinity to infinity.
constexpr MapKernels kRoot = ofArity<1>(
    []<RealVector V>(V x) { return x == constant<V>(-INFINITY) ? constant<V>(INFINITY) : sqrt(x) + V{}; });

}  // namespace

void power32(const void* const* in, void* out, size_t count) {
  const size_t whole = count - (count % 4);
  double exponents[kPiece];
  for (size_t start = 0; start < whole; start += kPiece) {
    const float* bases = static_cast<const float*>(in[0]) + start;
    const float* powers = static_cast<const float*>(in[1]) + start;
    float* results = static_cast<float*>(out) + start;
    const size_t length = std::min(kPiece, whole - start);
    const bool mayBeSpecial = findExponents(bases, powers, exponents, length);
    raiseTwo(exponents, results, length);
    if (mayBeSpecial) mendSpecialPowers(bases, powers, results, length);
  }
  if (whole < count) finishVectorLoop(power32, in, 2, out, whole, count, sizeof(float));
}

MapKernel powerKernel(Compute compute, double exponent) {
  const auto type = static_cast<size_t>(compute);
  if (exponent == 2) return kSquare[type];
  if (exponent == 3) return kCube[type];
  if (exponent == 0.5) return kRoot[type];
  const bool isSmallInteger = std::abs(exponent) < 16 && std::trunc(exponent) == exponent;
  return compute == Compute::kFloat32 && isSmallInteger ? vectorLoop<WholePower, float, 0, 1> : nullptr;
}

}  // namespace ht::kernels
