#include "kernels/unary.h"

#include <cmath>
#include <numbers>

#include "kernels/loops.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using simd::F32;
using simd::pinned;

template <class Functor>
constexpr MapKernels unary(Functor /*functor*/) {
  return loops<Functor, 1>();
}

// float64 from libm, and float32 from our own vector code.
template <double (*kScalar)(double), F32 (*kVector)(F32)>
struct RealFunction {
  double operator()(Double auto x) const { return kScalar(x); }
  [[gnu::always_inline]] F32 operator()(FloatVector auto x) const {
    [[clang::always_inline]] return kVector(x);
  }
};

template <double (*kScalar)(double), F32 (*kVector)(F32)>
constexpr MapKernels kReal = loops<RealFunction<kScalar, kVector>, 1>();

// Both from libm's float64, which saves shipping its float32 twin.
template <double (*kFunction)(double)>
constexpr MapKernels kFromLibm = unary([]<Real T>(T x) { return static_cast<T>(kFunction(x)); });

double sigmoid(double x) {
  const double e = std::exp(-std::abs(x));
  return (x > 0 ? 1 : e) / (1 + e);
}

double silu(double x) { return x * sigmoid(x); }
F32 silu(F32 x) { return x * simd::sigmoid(x); }

constexpr double kSqrtHalf = std::numbers::sqrt2 / 2;
double gelu(double x) { return 0.5 * x * std::erfc(-x * kSqrtHalf); }
F32 gelu(F32 x) { return pinned(0.5F) * x * (pinned(1.0F) + simd::erf(x * pinned<float>(kSqrtHalf))); }

// (1 + tanh(u)) / 2 is sigmoid(2u), with u = sqrt(2/pi) (x + 0.044715 x^3).
constexpr double kLinear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kCubic = kLinear * 0.044715;
double geluTanh(double x) { return x * sigmoid(x * (kLinear + (kCubic * x * x))); }
F32 geluTanh(F32 x) { return x * simd::sigmoid(x * simd::polynomial(x * x, float{kCubic}, float{kLinear})); }

}  // namespace

const MapKernels kNeg = unary([]<Number T>(T x) { return static_cast<T>(-wrapping(x)); });
const MapKernels kAbs = unary([]<Number T>(T x) -> T {
  if constexpr (Real<T>) return std::abs(x);
  return x < 0 ? -wrapping(x) : x;
});
const MapKernels kSign = unary([]<Number T>(T x) -> T {
  if (x > 0) return 1;
  if (x < 0) return -1;
  return x == 0 ? 0 : x;
});
const MapKernels kSquare = unary([]<Number T>(T x) { return static_cast<T>(wrapping(x) * wrapping(x)); });
const MapKernels kRelu = unary([]<Number T>(T x) -> T { return x < 0 ? 0 : x; });

const MapKernels kSqrt = unary([](Real auto x) { return std::sqrt(x); });
const MapKernels kRsqrt = unary([](Real auto x) { return 1 / std::sqrt(x); });
const MapKernels kReciprocal = unary([](Real auto x) { return 1 / x; });
const MapKernels kFloor = unary([](Real auto x) { return std::floor(x); });
const MapKernels kCeil = unary([](Real auto x) { return std::ceil(x); });
const MapKernels kRound = unary([](Real auto x) { return std::nearbyint(x); });
const MapKernels kTrunc = unary([](Real auto x) { return std::trunc(x); });

const MapKernels kExp = kReal<std::exp, simd::exp>;
const MapKernels kLog = kReal<std::log, simd::log>;
const MapKernels kSin = kReal<std::sin, simd::sine<0>>;
const MapKernels kCos = kReal<std::cos, simd::sine<1>>;
const MapKernels kTanh = kReal<std::tanh, simd::tanh>;
const MapKernels kErf = kReal<std::erf, simd::erf>;
const MapKernels kExpm1 = kFromLibm<std::expm1>;
const MapKernels kLog1p = kFromLibm<std::log1p>;
const MapKernels kLog2 = kFromLibm<std::log2>;

const MapKernels kSigmoid = kReal<sigmoid, simd::sigmoid>;
const MapKernels kSilu = kReal<silu, silu>;
const MapKernels kGelu = kReal<gelu, gelu>;
const MapKernels kGeluTanh = kReal<geluTanh, geluTanh>;

const MapKernels kIsNaN = unary([](Real auto x) { return std::isnan(x); });
const MapKernels kIsInf = unary([](Real auto x) { return std::isinf(x); });
const MapKernels kIsFinite = unary([](Real auto x) { return std::isfinite(x); });
const MapKernels kIsZero = unary([](Real auto x) { return x == 0; });
const MapKernels kTruthValue = unary([](Number auto x) -> int32_t { return x != 0 ? 1 : 0; });

}  // namespace ht::kernels
