#include "kernels/binary.h"

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "kernels/arithmetic.h"
#include "kernels/division.h"
#include "kernels/elementwise.h"
#include "kernels/loops.h"
#include "kernels/power.h"
#include "kernels/real.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

// For bool bytes, of which any but 0 is true. The kernel stands in the entry of bool's compute type.
template <class Functor>
constexpr MapKernels onBytes(Functor /*functor*/) {
  return {nullptr, nullptr, scalarLoop<Functor, uint8_t, 0, 1>};
}

// These run at the speed of the cache. Loads go well ahead of stores, which would otherwise hold them up when
// the tensors lie at like offsets in their pages.
template <class Operator>
void streamFloats(const void* const* in, void* out, size_t count) {
  constexpr size_t kVectors = 8;
  const auto* a = static_cast<const float*>(in[0]);
  const auto* b = static_cast<const float*>(in[1]);
  auto* results = static_cast<float*>(out);
  for (; count >= 4 * kVectors;
       count -= 4 * kVectors, a += 4 * kVectors, b += 4 * kVectors, results += 4 * kVectors) {
    simd::F32 values[kVectors];
#pragma unroll
    for (size_t v = 0; v < kVectors; ++v) {
      values[v] = Operator{}(simd::load(a + (4 * v)), simd::load(b + (4 * v)));
      simd::settle(values[v]);
    }
#pragma unroll
    for (size_t v = 0; v < kVectors; ++v) simd::store(results + (4 * v), values[v]);
  }
  const void* const rest[] = {a, b};
  scalarLoop<Operator, float, 0, 1>(rest, results, count);
}

template <class Operator>
constexpr MapKernels streamed(MapKernels kernels) noexcept {
  kernels[static_cast<size_t>(Compute::kFloat32)] = streamFloats<Operator>;
  return kernels;
}

// The kernels of integers, with those of floats in front.
template <class Functor>
constexpr MapKernels withFloats(MapKernel float32, MapKernel float64, Functor functor) {
  MapKernels kernels = ofArity<2>(functor);
  kernels[static_cast<size_t>(Compute::kFloat32)] = float32;
  kernels[static_cast<size_t>(Compute::kFloat64)] = float64;
  return kernels;
}

// As in NumPy, a negative count is as a huge one.
template <Integer T>
bool shiftsAllOut(T count) {
  return wrapping(count) >= 8 * sizeof(T);
}

// Scaled by a power of two where a square could overflow or vanish. An infinity outranks NaN.
simd::F64 hypotenuse(simd::F64 a, simd::F64 b) {
  using namespace simd;
  const F64 most = quickMax(abs(a), abs(b));
  const F64 scale =
      most > pinned(0x1p500) ? pinned(0x1p-600) : (most < pinned(0x1p-400) ? pinned(0x1p600) : pinned(1.0));
  const F64 infinity = constant<F64>(INFINITY);
  const F64 length = sqrt(((a * scale) * (a * scale)) + ((b * scale) * (b * scale))) / scale;
  return ((abs(a) == infinity) | (abs(b) == infinity)) ? infinity : length;
}

template <class T>
void select(const void* const* in, void* __restrict out, size_t count) {
  const auto* condition = static_cast<const uint8_t*>(in[0]);
  const auto* a = static_cast<const T*>(in[1]);
  const auto* b = static_cast<const T*>(in[2]);
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    const T mask = condition[i] != 0 ? ~T{0} : 0;
    static_cast<T*>(out)[i] = (a[i] & mask) | (b[i] & ~mask);
  }
}

template <class T>
void positionOf(const void* const* in, void* __restrict out, size_t count) {
  const auto* x = static_cast<const T*>(in[0]);
  const auto* wanted = static_cast<const T*>(in[1]);
  const auto* positions = static_cast<const int32_t*>(in[2]);
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    const bool found = (x[i] == wanted[i]) | std::isnan(x[i]);
    static_cast<int32_t*>(out)[i] = positions[i] | (found ? 0 : INT32_MAX);
  }
}

// (x - centre) / scale. Where the difference alone overflows, all three are halved first.
template <Real T>
T scaledDeviation(T x, T centre, T scale) {
  const T half = std::isinf(x - centre) ? 0.5 : 1;
  return ((x * half) - (centre * half)) / (scale * half);
}

}  // namespace

constexpr MapKernels kAdd = streamed<std::plus<>>(loops<Add, 2>());
constexpr MapKernels kMul = streamed<std::multiplies<>>(loops<Multiply, 2>());
constexpr MapKernels kSub =
    streamed<std::minus<>>(ofArity<2>([]<Number T>(T a, T b) -> T { return wrapping(a) - wrapping(b); }));
constexpr MapKernels kDiv = ofArity<2>([]<Real T>(T a, T b) { return a / b; });
constexpr MapKernels kClip =
    ofArity<3>([]<Number T>(T x, T low, T high) { return Minimum{}(Maximum{}(x, low), high); });

constexpr MapKernels kEqual = ofArity<2>([]<Number T>(T a, T b) { return a == b; });
constexpr MapKernels kLess = ofArity<2>([]<Number T>(T a, T b) { return a < b; });
constexpr MapKernels kLessEqual = ofArity<2>([]<Number T>(T a, T b) { return a <= b; });
constexpr MapKernels kIsClose = ofArity<6>([]<Double T>(T a, T b, T difference, T rtol, T atol, T equalNaN) {
  if (std::isnan(b)) return std::isnan(a) && equalNaN != 0;
  return std::isinf(b) ? a == b : std::abs(difference) <= atol + (rtol * std::abs(b));
});

MapKernel selectKernel(size_t elementBytes) {
  if (elementBytes == 1) return select<uint8_t>;
  if (elementBytes == 2) return select<uint16_t>;
  return elementBytes == 4 ? select<uint32_t> : select<uint64_t>;
}

void equalText(const void* const* in, void* out, size_t count) {
  struct Span {
    const char* text;
    uint32_t length;
  };
  for (size_t i = 0; i < count; ++i) {
    const Span a = static_cast<const Span*>(in[0])[i];
    const Span b = static_cast<const Span*>(in[1])[i];
    static_cast<bool*>(out)[i] =
        a.length == b.length && (a.length == 0 || std::memcmp(a.text, b.text, a.length) == 0);
  }
}

constexpr MapKernels kSquaredDeviation =
    ofArity<2>([]<Real T>(T x, T centre) { return (x - centre) * (x - centre); });
constexpr MapKernels kScaledSquaredDeviation = ofArity<3>([]<Real T>(T x, T centre, T scale) {
  const T deviation = scaledDeviation(x, centre, scale);
  return deviation * deviation;
});
constexpr MapKernels kFiniteOr =
    ofArity<2>([]<Real T>(T x, T substitute) { return std::isfinite(x) ? x : substitute; });
constexpr MapKernels kAbsDeviation = ofArity<2>([]<Real T>(T x, T centre) { return std::abs(x - centre); });
constexpr MapKernels kExpDeviation =
    ofArity<2>([]<RealVector V>(V x, V centre) { return simd::exp(x - centre); });
constexpr MapKernels kSoftmaxStep =
    ofArity<3>([]<RealVector V>(V x, V largest, V sum) { return simd::exp(x - largest) / sum; });
constexpr MapKernels kLogSoftmaxStep =
    ofArity<3>([]<Real T>(T x, T largest, T logSum) { return x - largest - logSum; });
constexpr MapKernels kStandardize =
    ofArity<6>([]<Real T>(T x, T centre, T scale, T divisor, T weight, T bias) {
      return (scaledDeviation(x, centre, scale) / divisor * weight) + bias;
    });

constexpr MapKernels kRescale =
    ofArity<4>([]<Real T>(T x, T mean, T factor, T bias) { return ((x - mean) * factor) + bias; });

constexpr MapKernels kLeakyRelu = ofArity<2>([]<Real T>(T x, T slope) { return x * (x > 0 ? 1 : slope); });
constexpr MapKernels kElu =
    ofArity<2>([]<RealVector V>(V x, V alpha) { return x < V{} ? alpha * simd::expm1(x) : x; });

constexpr MapKernels kFiniteStandIn = ofArity<4>([]<RealVector V>(V x, V forNaN, V highest, V lowest) {
  const V infinity = simd::constant<V>(INFINITY);
  return simd::abs(x) < infinity ? x : (x == infinity ? highest : (x == -infinity ? lowest : forNaN));
});

// NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself.
constexpr MapKernels kNumberOr =
    ofArity<2>([]<DoubleVector V>(V x, V substitute) { return x == x ? x : substitute; });
constexpr MapKernels kOneIfNumber =
    ofArity<1>([]<DoubleVector V>(V x) { return x == x ? simd::pinned(1.0) : V{}; });
constexpr MapKernels kSquaredDeviationIfNumber =
    ofArity<2>([]<DoubleVector V>(V x, V centre) { return x == x ? (x - centre) * (x - centre) : V{}; });
// NOLINTEND(misc-redundant-expression)

// PyTorch's steps. From 2^digits on, the scaled value has no fraction to lose, and they would only disturb
// it.
constexpr MapKernels kRoundToFraction = ofArity<2>([]<Real T>(T x, T power) {
  constexpr auto kWhole = static_cast<T>(uint64_t{1} << std::numeric_limits<T>::digits);
  return std::abs(x * power) < kWhole ? std::nearbyint(x * power) / power : x;
});
constexpr MapKernels kRoundToMultiple = ofArity<2>([]<Number T>(T x, T unit) -> T {
  if constexpr (Real<T>) {
    const T units = std::nearbyint(x / unit);
    if (!std::isfinite(x)) return x;
    return units == 0 ? units : units * unit;
  } else {
    const auto [below, rest] = divideDown(x, unit);
    const bool up = rest > unit - rest || (rest == unit - rest && below % 2 != 0);
    return wrapping(x) - wrapping(rest) + wrapping(up ? unit : 0);
  }
});

constexpr MapKernels kPositionOf = {positionOf<float>, positionOf<double>, positionOf<int32_t>,
                                    positionOf<int64_t>, positionOf<int64_t>};

constexpr ElementwiseOp kBinaryOps[] = {
    {"add", Rule::kSame, kCheap, kAdd, &kAddHalves},
    {"sub", Rule::kSameButBool, kCheap, kSub, &kSubHalves},
    {"mul", Rule::kSame, kCheap, kMul},
    {"div", Rule::kReal, kCheap, kDiv},
    {"rsub", Rule::kSameButBool, kCheap, kSub, &kSubHalves, true},
    {"rdiv", Rule::kReal, kCheap, kDiv, nullptr, true},
    {"floorDiv", Rule::kBoolAsInt8, kCostly,
     withFloats(floorDiv32, floorDiv64, []<Integer T>(T a, T b) { return divideDown(a, b).quotient; })},
    {"mod", Rule::kBoolAsInt8, kCostly,
     withFloats(mod32, mod64, []<Integer T>(T a, T b) { return divideDown(a, b).remainder; })},
    {"pow", Rule::kBoolAsInt8, kCostly,
     withFloats(power32, power64, []<Integer T>(T a, T b) { return power(a, b); }), nullptr, false,
     powerKernel},
    {"atan2", Rule::kReal, kCostly, {nullptr, atan2Of64}},
    {"hypot", Rule::kReal, kCostly, ofArity<2>([]<DoubleVector V>(V a, V b) { return hypotenuse(a, b); })},
    {"bitwiseAnd", Rule::kBits, kCheap, ofArity<2>([]<Integer T>(T a, T b) { return a & b; })},
    {"bitwiseOr", Rule::kBits, kCheap, ofArity<2>([]<Integer T>(T a, T b) { return a | b; })},
    {"bitwiseXor", Rule::kBits, kCheap, ofArity<2>([]<Integer T>(T a, T b) { return a ^ b; })},
    {"shiftLeft", Rule::kShift, kCheap,
     ofArity<2>([]<Integer T>(T a, T count) -> T { return shiftsAllOut(count) ? 0 : wrapping(a) << count; })},
    {"shiftRight", Rule::kShift, kCheap,
     ofArity<2>([]<Integer T>(T a, T count) -> T { return shiftsAllOut(count) ? -T{a < 0} : a >> count; })},
    {"maximum", Rule::kSame, kCheap, loops<Maximum, 2>()},
    {"minimum", Rule::kSame, kCheap, loops<Minimum, 2>()},
    {"equal", Rule::kPredicate, kCheap, kEqual},
    {"notEqual", Rule::kPredicate, kCheap, ofArity<2>([]<Number T>(T a, T b) { return a != b; })},
    {"less", Rule::kPredicate, kCheap, kLess},
    {"lessEqual", Rule::kPredicate, kCheap, kLessEqual},
    {"greater", Rule::kPredicate, kCheap, kLess, nullptr, true},
    {"greaterEqual", Rule::kPredicate, kCheap, kLessEqual, nullptr, true},
    {"logicalAnd", Rule::kLogical, kCheap,
     onBytes([](uint8_t a, uint8_t b) -> bool { return (a != 0) & (b != 0); })},
    {"logicalOr", Rule::kLogical, kCheap, onBytes([](uint8_t a, uint8_t b) { return (a | b) != 0; })},
    {"logicalXor", Rule::kLogical, kCheap,
     onBytes([](uint8_t a, uint8_t b) { return (a != 0) != (b != 0); })},
};

std::span<const ElementwiseOp> binaryOps() { return kBinaryOps; }

}  // namespace ht::kernels
