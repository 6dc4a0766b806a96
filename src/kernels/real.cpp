#include "kernels/real.h"

#include <algorithm>
#include <functional>
#include <numbers>
#include <span>

#include "kernels/loops.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using namespace simd;

// Values that pass through all steps together.
constexpr size_t kPiece = 256;

// A kernel and its inputs: 0 is the function's argument, and i is the result of step i.
struct Step {
  MapKernel kernel;
  uint8_t first = 0;
  uint8_t second = 0;
};

[[gnu::noinline]] void runSteps(std::span<const Step> steps, const void* x, void* out, size_t count,
                                size_t elementBytes) {
  alignas(16) double results[2][kPiece];
#pragma clang loop unroll(disable)
  for (size_t start = 0; start < count; start += kPiece) {
    void* slots[] = {const_cast<void*>(offsetBy(x, start * elementBytes)), results[0], results[1], nullptr};
    slots[steps.size()] = offsetBy(out, start * elementBytes);
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < steps.size(); ++i) {
      const void* const in[] = {slots[steps[i].first], slots[steps[i].second]};
      steps[i].kernel(in, slots[i + 1], std::min(kPiece, count - start));
    }
  }
}

template <auto kFunction>
struct Calls {
  auto operator()(auto... x) const { return kFunction(x...); }
};

template <auto kFunction>
constexpr MapKernel kOfOne = vectorLoop<Calls<kFunction>, double, 0>;
template <auto kFunction>
constexpr MapKernel kOfTwo = vectorLoop<Calls<kFunction>, double, 0, 1>;

// after(x, core(before(x)))
template <F64 (*kBefore)(F64), MapKernel kCore, F64 (*kAfter)(F64, F64)>
void around(const void* const* in, void* out, size_t count) {
  static constexpr Step kSteps[] = {{kOfOne<kBefore>}, {kCore, 1}, {kOfTwo<kAfter>, 0, 2}};
  runSteps(kSteps, in[0], out, count, sizeof(double));
}

// The angle of x and other(x), in either order.
template <F64 (*kOther)(F64), bool kXIsOpposite>
void angleWith(const void* const* in, void* out, size_t count) {
  static constexpr Step kSteps[] = {{kOfOne<kOther>}, {atan2Of64, !kXIsOpposite, kXIsOpposite}};
  runSteps(kSteps, in[0], out, count, sizeof(double));
}

// The range is checked once for a piece, which spares the loop a branch and the rare path's registers.
template <class T>
void exponentials(const void* const* in, void* out, size_t count) {
  using V = Vec<T>;
  for (size_t start = 0; start < count; start += kPiece) {
    const T* x = static_cast<const T*>(in[0]) + start;
    T* results = static_cast<T*>(out) + start;
    const size_t length = std::min(kPiece, count - start);
    U32 largest{};  // Of the bits without their sign, where NaN is above every number.
    size_t i = 0;
#pragma clang loop unroll(disable)
    for (; i + kLanes<T> <= length; i += kLanes<T>) {
      const V value = load(x + i);
      largest = max(largest, as<U32>(value) << 1);
      store(results + i, expInRange(value));
    }
    if (any(as<BitsOf<V>>(largest) >= as<BitsOf<V>>(splat(Format<V>::kExpRange)) << 1)) i = 0;
    const void* const rest[] = {x + i};
    if (i < length) vectorLoop<Calls<expAnywhere<V>>, T, 0>(rest, results + i, length - i);
  }
}

F64 times(F64 x, F64 factor) { return x * factor; }
F64 negated(F64 x) { return -abs(x); }
F64 one(F64 /*x*/) { return splat(1.0); }
F64 otherLeg(F64 x) { return sqrt((1 - x) * (1 + x)); }

// From here on e^-|x| no longer counts, and e^|x| is made as a square, since it overflows before its half
// does.
auto isFar(F64 x) { return abs(x) > pinned(40.0); }
F64 halvedIfFar(F64 x) { return abs(x) * (isFar(x) ? pinned(0.5) : pinned(1.0)); }

// From here on sqrt(x^2 + 1) and sqrt(x^2 - 1) round to x, and the squares could overflow.
auto isHuge(F64 x) { return abs(x) > pinned(0x1p28); }
F64 plusLn2IfHuge(F64 x, F64 logarithm) {
  return isHuge(x) ? logarithm + pinned(std::numbers::ln2) : logarithm;
}

F64 clampedPower(F64 x) { return quickMin(quickMax(x, pinned(-1100.0)), pinned(1100.0)); }

}  // namespace

void exp32(const void* const* in, void* out, size_t count) { exponentials<float>(in, out, count); }
void exp64(const void* const* in, void* out, size_t count) { exponentials<double>(in, out, count); }

void log32(const void* const* in, void* out, size_t count) {
  vectorLoop<Calls<log<F32>>, float, 0>(in, out, count);
}
void sin32(const void* const* in, void* out, size_t count) {
  vectorLoop<Calls<sine<0>>, float, 0>(in, out, count);
}
void cos32(const void* const* in, void* out, size_t count) {
  vectorLoop<Calls<sine<1>>, float, 0>(in, out, count);
}

void log64(const void* const* in, void* out, size_t count) { kOfOne<log<F64>>(in, out, count); }
void expm1Of64(const void* const* in, void* out, size_t count) { kOfOne<expm1<F64>>(in, out, count); }
void log1pOf64(const void* const* in, void* out, size_t count) { kOfOne<log1p<F64>>(in, out, count); }
void atan2Of64(const void* const* in, void* out, size_t count) { kOfTwo<simd::atan2>(in, out, count); }

void tan32(const void* const* in, void* out, size_t count) {
  static constexpr Step kSteps[] = {{sin32}, {cos32}, {vectorLoop<std::divides<>, float, 0, 1>, 1, 2}};
  runSteps(kSteps, in[0], out, count, sizeof(float));
}

// Through float64, so that a power of ten gives an integer.
void log10Of32(const void* const* in, void* out, size_t count) {
  constexpr auto kLog10 = [](F32 x) {
    const auto [n, f] = logParts(x);
    const F32 tail = logTail(f, -F32{});
    const auto sum = [&](auto widen) {
      return madd(widen(n), pinned(std::numbers::ln2), widen(f) + widen(tail)) * pinned(std::numbers::log10e);
    };
    return withLogLimits(narrowBoth(sum(widenLow), sum(widenHigh)), x);
  };
  vectorLoop<Calls<+kLog10>, float, 0>(in, out, count);
}

void exp2Of64(const void* const* in, void* out, size_t count) {
  constexpr auto kFraction = [](F64 x) {
    return (clampedPower(x) - nearest(clampedPower(x))) * pinned(std::numbers::ln2);
  };
  constexpr auto kScale = [](F64 x, F64 fraction) { return timesTwoTo(fraction, nearest(clampedPower(x))); };
  around<kFraction, exp64, kScale>(in, out, count);
}

void asin64(const void* const* in, void* out, size_t count) { angleWith<otherLeg, true>(in, out, count); }
void acos64(const void* const* in, void* out, size_t count) { angleWith<otherLeg, false>(in, out, count); }
void atan64(const void* const* in, void* out, size_t count) { angleWith<one, true>(in, out, count); }

void sinh64(const void* const* in, void* out, size_t count) {
  constexpr auto kFinish = [](F64 x, F64 t) {
    const F64 e = t + 1;
    return withSignOf(isFar(x) ? 0.5 * e * e : 0.5 * (t + (t / e)), x);
  };
  around<halvedIfFar, expm1Of64, kFinish>(in, out, count);
}

void cosh64(const void* const* in, void* out, size_t count) {
  constexpr auto kFinish = [](F64 x, F64 e) { return isFar(x) ? 0.5 * e * e : 0.5 * (e + (1 / e)); };
  around<halvedIfFar, exp64, kFinish>(in, out, count);
}

void tanh64(const void* const* in, void* out, size_t count) {
  constexpr auto kFinish = [](F64 x, F64 t) { return withSignOf(abs(t / (t + 2)), x); };
  around<[](F64 x) { return -2 * abs(x); }, expm1Of64, kFinish>(in, out, count);
}

void asinh64(const void* const* in, void* out, size_t count) {
  constexpr auto kExcess = [](F64 x) {
    return abs(x) + (isHuge(x) ? splat(-1.0) : x * x / (1 + sqrt(1 + (x * x))));
  };
  constexpr auto kFinish = [](F64 x, F64 logarithm) { return withSignOf(plusLn2IfHuge(x, logarithm), x); };
  around<kExcess, log1pOf64, kFinish>(in, out, count);
}

void acosh64(const void* const* in, void* out, size_t count) {
  constexpr auto kExcess = [](F64 x) {
    const F64 t = x < 1 ? splat<double>(NAN) : x - 1;
    return isHuge(x) ? t : t + sqrt(t * (t + 2));
  };
  around<kExcess, log1pOf64, plusLn2IfHuge>(in, out, count);
}

void atanh64(const void* const* in, void* out, size_t count) {
  constexpr auto kExcess = [](F64 x) { return 2 * (abs(x) / (1 - abs(x))); };
  around<kExcess, log1pOf64, [](F64 x, F64 twice) { return withSignOf(0.5 * twice, x); }>(in, out, count);
}

// From e^-|x|, which cannot overflow.
void sigmoid64(const void* const* in, void* out, size_t count) {
  around<negated, exp64, [](F64 x, F64 e) { return (x > F64{} ? pinned(1.0) : e) / (1 + e); }>(in, out,
                                                                                               count);
}

void silu64(const void* const* in, void* out, size_t count) {
  static constexpr Step kSteps[] = {{sigmoid64}, {kOfTwo<times>, 0, 1}};
  runSteps(kSteps, in[0], out, count, sizeof(double));
}

void geluTanh64(const void* const* in, void* out, size_t count) {
  around<[](F64 x) { return x * (kGeluLinear + (kGeluCubic * x * x)); }, sigmoid64, times>(in, out, count);
}

// As in PyTorch, x stands for itself above 20, which only float64 can tell.
void softplus64(const void* const* in, void* out, size_t count) {
  constexpr auto kChoose = [](F64 x, F64 below) { return x > 20 ? x : below; };
  static constexpr Step kSteps[] = {{exp64}, {log1pOf64, 1}, {kOfTwo<+kChoose>, 0, 2}};
  runSteps(kSteps, in[0], out, count, sizeof(double));
}

}  // namespace ht::kernels

// For the C library's erf and erfc. Its own would add a table of 2 KB to the download.
extern "C" double exp(double x) { return ht::simd::exp(ht::simd::splat(x))[0]; }
