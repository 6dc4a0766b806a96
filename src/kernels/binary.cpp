#include "kernels/binary.h"

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "kernels/arithmetic.h"
#include "kernels/elementwise.h"
#include "kernels/loops.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

template <size_t kArity, class Functor>
constexpr MapKernels ofArity(Functor /*functor*/) {
  return loops<Functor, kArity>();
}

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

template <class T>
struct Division {
  T quotient;
  T remainder;
};

// Rounds the quotient down, so the remainder has the divisor's sign.
template <Integer T>
Division<T> divideDown(T a, T b) {
  if (b == 0) return {0, 0};
  if (std::is_signed_v<T> && b == static_cast<T>(-1))
    return {static_cast<T>(-wrapping(a)), 0};  // MIN / -1 traps.
  const T remainder = a % b;
  const bool below = remainder != 0 && (remainder < 0) != (b < 0);
  return {(a / b) - (below ? 1 : 0), remainder + (below ? b : 0)};
}

// From the exact remainder, since floor(a / b) is one too high when the quotient rounds up to an integer.
template <Real T>
Division<T> divideDown(T a, T b) {
  const auto rest = static_cast<T>(std::fmod(double{a}, double{b}));
  if (b == 0) return {a / b, rest};
  const bool below = rest != 0 && (rest < 0) != (b < 0);
  const T quotient = ((a - rest) / b) - (below ? 1 : 0);
  const T whole = std::floor(quotient);
  return {quotient == 0 ? std::copysign(T{0}, a / b) : whole + (quotient - whole > T{0.5} ? 1 : 0),
          rest == 0 ? std::copysign(T{0}, b) : rest + (below ? b : 0)};
}

template <Integer T>
T power(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != static_cast<T>(-1)) return 0;
  auto result = wrapping(T{1});
  auto square = wrapping(base);
  for (auto bits = wrapping(exponent); bits != 0; bits >>= 1, square *= square) {
    if (bits & 1) result *= square;
  }
  return result;
}

template <Real T>
T power(T base, T exponent) {
  return exponent == 2 ? base * base : static_cast<T>(std::pow(double{base}, double{exponent}));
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

template <class T>
concept ExpInput = Double<T> || FloatVector<T>;

using simd::exp;
using std::exp;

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
constexpr MapKernels kIsClose = ofArity<5>([]<Double T>(T a, T b, T difference, T rtol, T atol) {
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
constexpr MapKernels kExpDeviation = ofArity<2>([]<ExpInput T>(T x, T centre) { return exp(x - centre); });
constexpr MapKernels kSoftmaxStep =
    ofArity<3>([]<ExpInput T>(T x, T largest, T sum) { return exp(x - largest) / sum; });
constexpr MapKernels kLogSoftmaxStep =
    ofArity<3>([]<Real T>(T x, T largest, T logSum) { return x - largest - logSum; });
constexpr MapKernels kStandardize =
    ofArity<6>([]<Real T>(T x, T centre, T scale, T divisor, T weight, T bias) {
      return (scaledDeviation(x, centre, scale) / divisor * weight) + bias;
    });

constexpr MapKernels kRescale =
    ofArity<4>([]<Real T>(T x, T mean, T factor, T bias) { return ((x - mean) * factor) + bias; });

constexpr MapKernels kLeakyRelu = ofArity<2>([]<Real T>(T x, T slope) { return x * (x > 0 ? 1 : slope); });
constexpr MapKernels kElu = ofArity<2>([]<ExpInput T>(T x, T alpha) -> T {
  if constexpr (Double<T>) {
    return x > 0 ? x : alpha * std::expm1(x);
  } else {
    return x < T{} ? alpha * simd::expm1OfNegative(x) : x;
  }
});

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
    {"floorDiv", Rule::kBoolAsInt8, kCostly,
     ofArity<2>([]<Number T>(T a, T b) { return divideDown(a, b).quotient; })},
    {"mod", Rule::kBoolAsInt8, kCostly,
     ofArity<2>([]<Number T>(T a, T b) { return divideDown(a, b).remainder; })},
    {"pow", Rule::kBoolAsInt8, kCostly, ofArity<2>([]<Number T>(T a, T b) { return power(a, b); })},
    {"maximum", Rule::kSame, kCheap, loops<Maximum, 2>()},
    {"minimum", Rule::kSame, kCheap, loops<Minimum, 2>()},
    {"equal", Rule::kPredicate, kCheap, kEqual},
    {"notEqual", Rule::kPredicate, kCheap, ofArity<2>([]<Number T>(T a, T b) { return a != b; })},
    {"less", Rule::kPredicate, kCheap, kLess},
    {"lessEqual", Rule::kPredicate, kCheap, kLessEqual},
    {"greater", Rule::kSwappedPredicate, kCheap, kLess},
    {"greaterEqual", Rule::kSwappedPredicate, kCheap, kLessEqual},
    {"logicalAnd", Rule::kLogical, kCheap,
     onBytes([](uint8_t a, uint8_t b) -> bool { return (a != 0) & (b != 0); })},
    {"logicalOr", Rule::kLogical, kCheap, onBytes([](uint8_t a, uint8_t b) { return (a | b) != 0; })},
    {"logicalXor", Rule::kLogical, kCheap,
     onBytes([](uint8_t a, uint8_t b) { return (a != 0) != (b != 0); })},
};

std::span<const ElementwiseOp> binaryOps() { return kBinaryOps; }

}  // namespace ht::kernels
