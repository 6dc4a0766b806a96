#include "kernels/unary.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/elementwise.h"
#include "kernels/loops.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using simd::F32;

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

// The range is checked once for a piece, which spares the loop a branch and the rare path's registers.
void expOfFloats(const void* const* in, void* out, size_t count) {
  constexpr size_t kPiece = 256;
  for (size_t start = 0; start < count; start += kPiece) {
    const float* x = static_cast<const float*>(in[0]) + start;
    float* results = static_cast<float*>(out) + start;
    const size_t length = std::min(kPiece, count - start);
    simd::U32 largest{};  // Of the bits without their sign, where NaN is above every number.
    size_t i = 0;
    for (; i + 4 <= length; i += 4) {
      const F32 value = simd::load(x + i);
      largest = simd::max(largest, simd::as<simd::U32>(value) << 1);
      simd::store(results + i, simd::expInRange(value));
    }
    if (simd::any(largest >= simd::as<uint32_t>(87.0F) << 1)) i = 0;
    const void* const rest[] = {x + i};
    if (i < length) kReal<std::exp, simd::exp>[0](rest, results + i, length - i);
  }
}

constexpr MapKernels kAbs = unary([]<Number T>(T x) -> T {
  if constexpr (Real<T>) return std::abs(x);
  return x < 0 ? -wrapping(x) : x;
});

constexpr MapKernels kSign = unary([]<Number T>(T x) -> T {
  if (x > 0) return 1;
  if (x < 0) return -1;
  return x == 0 ? 0 : x;
});

double sigmoid(double x) {
  const double e = std::exp(-std::abs(x));
  return (x > 0 ? 1 : e) / (1 + e);
}

double silu(double x) { return x * sigmoid(x); }
F32 silu(F32 x) { return x * simd::sigmoid(x); }

constexpr double kSqrtHalf = std::numbers::sqrt2 / 2;
double gelu(double x) { return 0.5 * x * std::erfc(-x * kSqrtHalf); }
F32 gelu(F32 x) { return x * simd::normalDistribution(x); }

// (1 + tanh(u)) / 2 is sigmoid(2u), with u = sqrt(2/pi) (x + 0.044715 x^3).
constexpr double kLinear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kCubic = kLinear * 0.044715;
double geluTanh(double x) { return x * sigmoid(x * (kLinear + (kCubic * x * x))); }
F32 geluTanh(F32 x) { return x * simd::sigmoid(x * simd::polynomial(x * x, float{kCubic}, float{kLinear})); }

// As in PyTorch, x stands for itself above 20, which only float64 can tell.
double softplus(double x) { return x > 20 ? x : std::log1p(std::exp(x)); }
F32 softplus(F32 x) { return simd::quickMax(x, F32{}) + simd::log1pOfFraction(simd::exp(-simd::abs(x))); }

template <Real T>
T hardSigmoid(T x) {
  return std::min(std::max(x + 3, T{0}), T{6}) / 6;
}

}  // namespace

constexpr MapKernels kSquare = unary([]<Number T>(T x) { return static_cast<T>(wrapping(x) * wrapping(x)); });
constexpr MapKernels kSqrt = unary([](Real auto x) { return std::sqrt(x); });
constexpr MapKernels kLog = kReal<std::log, simd::log>;
constexpr MapKernels kTruthValue = unary([](Number auto x) -> int32_t { return x != 0 ? 1 : 0; });

constexpr ElementwiseOp kUnaryOps[] = {
    {"neg", Rule::kSameButBool, kCheap, unary([]<Number T>(T x) { return static_cast<T>(-wrapping(x)); })},
    {"abs", Rule::kSame, kCheap, kAbs},
    {"sign", Rule::kSameButBool, kCheap, kSign},
    {"square", Rule::kBoolAsInt8, kCheap, kSquare},
    {"sqrt", Rule::kReal, kCheap, kSqrt},
    {"rsqrt", Rule::kReal, kCostly, unary([](Real auto x) { return 1 / std::sqrt(x); })},
    {"reciprocal", Rule::kReal, kCheap, unary([](Real auto x) { return 1 / x; })},
    {"exp", Rule::kReal, kCostly, {expOfFloats, kReal<std::exp, simd::exp>[1]}},
    {"expm1", Rule::kReal, kCostly, kFromLibm<std::expm1>},
    {"log", Rule::kReal, kCostly, kLog},
    {"log1p", Rule::kReal, kCostly, kFromLibm<std::log1p>},
    {"log2", Rule::kReal, kCostly, kFromLibm<std::log2>},
    {"sin", Rule::kReal, kCostly, kReal<std::sin, simd::sine<0>>},
    {"cos", Rule::kReal, kCostly, kReal<std::cos, simd::sine<1>>},
    {"tanh", Rule::kReal, kCostly, kReal<std::tanh, simd::tanh>},
    {"erf", Rule::kReal, kCostly, kReal<std::erf, simd::erf>},
    {"floor", Rule::kWhole, kCheap, unary([](Real auto x) { return std::floor(x); })},
    {"ceil", Rule::kWhole, kCheap, unary([](Real auto x) { return std::ceil(x); })},
    {"round", Rule::kWhole, kCheap, unary([](Real auto x) { return std::nearbyint(x); })},
    {"trunc", Rule::kWhole, kCheap, unary([](Real auto x) { return std::trunc(x); })},
    {"isNaN", Rule::kPredicate, kCheap, unary([](Real auto x) { return std::isnan(x); })},
    {"isInf", Rule::kPredicate, kCheap, unary([](Real auto x) { return std::isinf(x); })},
    {"isFinite", Rule::kPredicate, kCheap, unary([](Real auto x) { return std::isfinite(x); })},
    {"logicalNot", Rule::kPredicate, kCheap, unary([](Real auto x) { return x == 0; })},
    {"relu", Rule::kOwn, kCheap, unary([]<Number T>(T x) -> T { return x < 0 ? 0 : x; })},
    {"sigmoid", Rule::kActivation, kCostly, kReal<sigmoid, simd::sigmoid>},
    {"silu", Rule::kActivation, kCostly, kReal<silu, silu>},
    {"gelu", Rule::kActivation, kCostly, kReal<gelu, gelu>},
    {"geluTanh", Rule::kActivation, kCostly, kReal<geluTanh, geluTanh>},
    {"softplus", Rule::kActivation, kCostly, kReal<softplus, softplus>},
    {"hardSigmoid", Rule::kActivation, kCheap, unary([](Real auto x) { return hardSigmoid(x); })},
    {"hardSwish", Rule::kActivation, kCheap, unary([](Real auto x) { return x * hardSigmoid(x); })},
};

std::span<const ElementwiseOp> unaryOps() { return kUnaryOps; }

}  // namespace ht::kernels
