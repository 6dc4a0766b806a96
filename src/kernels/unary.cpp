#include "kernels/unary.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/elementwise.h"
#include "kernels/loops.h"
#include "kernels/real.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using simd::F32;

template <class Functor>
constexpr MapKernels unary(Functor functor) {
  return ofArity<1>(functor);
}

template <F32 (*kFunction)(F32)>
constexpr MapKernel kOfFloats = unary([](FloatVector auto x) { return kFunction(x); })[0];

template <double (*kFunction)(double)>
constexpr MapKernel kFromLibm = unary([](Double auto x) { return kFunction(x); })[1];

constexpr MapKernels kAbs = unary([]<Number T>(T x) -> T {
  if constexpr (Real<T>) return std::abs(x);
  return x < 0 ? -wrapping(x) : x;
});

constexpr MapKernels kSign = unary([]<Number T>(T x) -> T {
  if (x > 0) return 1;
  if (x < 0) return -1;
  return x == 0 ? 0 : x;
});

// Of the magnitude, as in NumPy.
constexpr MapKernels kBitCount =
    unary([](Integer auto x) -> decltype(x) { return std::popcount(x < 0 ? -wrapping(x) : wrapping(x)); });

double tangent(double x) { return std::sin(x) / std::cos(x); }

F32 silu(F32 x) { return x * simd::sigmoid(x); }

constexpr double kSqrtHalf = std::numbers::sqrt2 / 2;
double gelu(double x) { return 0.5 * x * std::erfc(-x * kSqrtHalf); }
F32 gelu(F32 x) { return x * simd::normalDistribution(x); }

F32 geluTanh(F32 x) {
  return x * simd::sigmoid(x * simd::polynomial(x * x, float{kGeluCubic}, float{kGeluLinear}));
}

F32 softplus(F32 x) { return simd::quickMax(x, F32{}) + simd::log1p(simd::exp(-simd::abs(x))); }

template <Real T>
T hardSigmoid(T x) {
  return std::min(std::max(x + 3, T{0}), T{6}) / 6;
}

}  // namespace

constexpr MapKernels kSquare = unary([]<Number T>(T x) { return static_cast<T>(wrapping(x) * wrapping(x)); });
constexpr MapKernels kSqrt = unary([](Real auto x) { return std::sqrt(x); });
constexpr MapKernels kExp = {exp32, exp64};
constexpr MapKernels kLog = {log32, log64};
constexpr MapKernels kTruthValue = unary([](Number auto x) -> int32_t { return x != 0 ? 1 : 0; });

constexpr ElementwiseOp kUnaryOps[] = {
    {"neg", Rule::kSameButBool, kCheap, unary([]<Number T>(T x) { return static_cast<T>(-wrapping(x)); })},
    {"abs", Rule::kSame, kCheap, kAbs},
    {"sign", Rule::kSameButBool, kCheap, kSign},
    {"square", Rule::kBoolAsInt8, kCheap, kSquare},
    {"sqrt", Rule::kReal, kCheap, kSqrt},
    {"rsqrt", Rule::kReal, kCostly, unary([](Real auto x) { return 1 / std::sqrt(x); })},
    {"reciprocal", Rule::kReal, kCheap, unary([](Real auto x) { return 1 / x; })},
    {"exp", Rule::kReal, kCostly, kExp},
    {"expm1", Rule::kReal, kCostly, {kOfFloats<simd::expm1>, expm1Of64}},
    {"exp2", Rule::kReal, kCostly, {nullptr, exp2Of64}},
    {"log", Rule::kReal, kCostly, kLog},
    {"log1p", Rule::kReal, kCostly, {kOfFloats<simd::log1p>, log1pOf64}},
    {"log2", Rule::kReal, kCostly, unary([](RealVector auto x) { return simd::log2(x); })},
    {"log10", Rule::kReal, kCostly, {log10Of32, kFromLibm<std::log10>}},
    {"sin", Rule::kReal, kCostly, {sin32, kFromLibm<std::sin>}},
    {"cos", Rule::kReal, kCostly, {cos32, kFromLibm<std::cos>}},
    {"tan", Rule::kReal, kCostly, {tan32, kFromLibm<tangent>}},
    {"asin", Rule::kReal, kCostly, {nullptr, asin64}},
    {"acos", Rule::kReal, kCostly, {nullptr, acos64}},
    {"atan", Rule::kReal, kCostly, {nullptr, atan64}},
    {"sinh", Rule::kReal, kCostly, {nullptr, sinh64}},
    {"cosh", Rule::kReal, kCostly, {nullptr, cosh64}},
    {"tanh", Rule::kReal, kCostly, {kOfFloats<simd::tanh>, tanh64}},
    {"asinh", Rule::kReal, kCostly, {nullptr, asinh64}},
    {"acosh", Rule::kReal, kCostly, {nullptr, acosh64}},
    {"atanh", Rule::kReal, kCostly, {nullptr, atanh64}},
    {"erf", Rule::kReal, kCostly, {kOfFloats<simd::erf>, kFromLibm<std::erf>}},
    {"floor", Rule::kWhole, kCheap, unary([](Real auto x) { return std::floor(x); })},
    {"ceil", Rule::kWhole, kCheap, unary([](Real auto x) { return std::ceil(x); })},
    {"round", Rule::kWhole, kCheap, unary([](Real auto x) { return std::nearbyint(x); })},
    {"trunc", Rule::kWhole, kCheap, unary([](Real auto x) { return std::trunc(x); })},
    {"isNaN", Rule::kPredicate, kCheap, unary([](Real auto x) { return std::isnan(x); })},
    {"isInf", Rule::kPredicate, kCheap, unary([](Real auto x) { return std::isinf(x); })},
    {"isFinite", Rule::kPredicate, kCheap, unary([](Real auto x) { return std::isfinite(x); })},
    {"logicalNot", Rule::kPredicate, kCheap, unary([](Real auto x) { return x == 0; })},
    {"bitwiseNot", Rule::kBits, kCheap, unary([]<Integer T>(T x) -> T { return ~x; })},
    {"bitCount", Rule::kCount, kCheap, kBitCount},
    {"relu", Rule::kOwn, kCheap, unary([]<Number T>(T x) -> T { return x < 0 ? 0 : x; })},
    {"sigmoid", Rule::kActivation, kCostly, {kOfFloats<simd::sigmoid>, sigmoid64}},
    {"silu", Rule::kActivation, kCostly, {kOfFloats<silu>, silu64}},
    {"gelu", Rule::kActivation, kCostly, {kOfFloats<gelu>, kFromLibm<gelu>}},
    {"geluTanh", Rule::kActivation, kCostly, {kOfFloats<geluTanh>, geluTanh64}},
    {"softplus", Rule::kActivation, kCostly, {kOfFloats<softplus>, softplus64}},
    {"hardSigmoid", Rule::kActivation, kCheap, unary([](Real auto x) { return hardSigmoid(x); })},
    {"hardSwish", Rule::kActivation, kCheap, unary([](Real auto x) { return x * hardSigmoid(x); })},
};

std::span<const ElementwiseOp> unaryOps() { return kUnaryOps; }

}  // namespace ht::kernels
