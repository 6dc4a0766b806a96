#include "kernels/reduce.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/arithmetic.h"
#include "kernels/subnormals.h"
#include "simd/math.h"
#include "simd/readers.h"

namespace ht::kernels {
namespace {

using namespace simd;

// Runs up to this long are folded in 16 or 32 independent lanes, and longer ones are halved.
constexpr size_t kLeaf = 1024;

size_t firstHalf(size_t count) { return ((count / 2) + 31) & ~size_t{31}; }

template <class Functor, class T>
Vec<T> laneWise(Vec<T> a, Vec<T> b) {
#pragma unroll
  for (size_t lane = 0; lane < kLanes<T>; ++lane) a[lane] = Functor{}(T{a[lane]}, T{b[lane]});
  return a;
}

template <class Functor, class T>
T fold(const T* values, size_t count) {
  if (count > kLeaf) {
    const size_t half = firstHalf(count);
    return Functor{}(fold<Functor>(values, half), fold<Functor>(values + half, count - half));
  }
  constexpr size_t kWidth = kLanes<T>;
  T result = values[0];
  size_t done = 1;
  if (count >= 4 * kWidth) {
    Vec<T> lanes[] = {load(values), load(values + kWidth), load(values + (2 * kWidth)),
                      load(values + (3 * kWidth))};
    for (done = 4 * kWidth; done + (4 * kWidth) <= count; done += 4 * kWidth) {
#pragma unroll
      for (size_t i = 0; i < 4; ++i)
        lanes[i] = laneWise<Functor, T>(lanes[i], load(values + done + (i * kWidth)));
    }
    const Vec<T> all = laneWise<Functor, T>(laneWise<Functor, T>(lanes[0], lanes[1]),
                                            laneWise<Functor, T>(lanes[2], lanes[3]));
    result = Functor{}(T{all[0]}, T{all[1]});
    if constexpr (kWidth == 4) result = Functor{}(result, Functor{}(T{all[2]}, T{all[3]}));
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; done < count; ++done) result = Functor{}(result, values[done]);
  return result;
}

// IEEE's maximum is eight instructions on x86. The quick one drops NaN and takes either zero, so those two
// are tracked beside it: the greatest is negative only if all are, and the least if any is.
template <class Functor>
double foldExtreme(const double* values, size_t count) {
  constexpr bool kLargest = std::is_same_v<Functor, Maximum>;
  if (count < 16) return fold<Functor>(values, count);
  const auto better = [](F64 a, F64 b) { return kLargest ? quickMax(a, b) : quickMin(a, b); };
  const auto signOf = [](U32 a, U32 b) { return kLargest ? a & b : a | b; };
  F64 best = load(values);
  U32 signs = as<U32>(best);
  U32 numbers = ~U32{};
#pragma clang loop unroll(disable)
  for (size_t done = 0; done < count; done += 8) {
    const double* next = values + std::min(done, count - 8);
    const F64 x[] = {load(next), load(next + 2), load(next + 4), load(next + 6)};
    best = better(best, better(better(x[0], x[1]), better(x[2], x[3])));
    signs = signOf(signs, signOf(signOf(as<U32>(x[0]), as<U32>(x[1])), signOf(as<U32>(x[2]), as<U32>(x[3]))));
    // NOLINTNEXTLINE(misc-redundant-expression)
    numbers &= as<U32>((x[0] == x[0]) & (x[1] == x[1]) & (x[2] == x[2]) & (x[3] == x[3]));
  }
  if (any(~numbers)) return NAN;
  best = withSignOf(abs(best), as<F64>(signs));
  return Functor{}(double{best[0]}, double{best[1]});
}

// As integers, positive floats rise and negative ones fall, with NaN past infinity on either side. So the
// greatest with a sign and without are the ends of the two sides, and the least serves where a side is empty.
float floatExtreme(const float* values, size_t count, bool largest) {
  const auto* bits = reinterpret_cast<const int32_t*>(values);
  I32 highest = splat(bits[0]);
  I32 least = highest;
  U32 deepest = as<U32>(highest);
#pragma clang loop unroll(disable)
  for (size_t done = 0; done < count; done += 16) {
    const int32_t* next = bits + std::min(done, count - 16);
    const I32 x[] = {load(next), load(next + 4), load(next + 8), load(next + 12)};
    highest = max(highest, max(max(x[0], x[1]), max(x[2], x[3])));
    least = min(least, min(min(x[0], x[1]), min(x[2], x[3])));
    deepest = max(deepest, max(max(as<U32>(x[0]), as<U32>(x[1])), max(as<U32>(x[2]), as<U32>(x[3]))));
  }
  if (any((highest > as<int32_t>(kInfinity)) | (deepest > as<uint32_t>(-kInfinity)))) return NAN;
  const F32 lanes =
      as<F32>(largest ? (highest < 0 ? least : highest) : (as<I32>(deepest) < 0 ? as<I32>(deepest) : least));
  const auto better = [&](float a, float b) { return largest ? Maximum{}(a, b) : Minimum{}(a, b); };
  return better(better(lanes[0], lanes[1]), better(lanes[2], lanes[3]));
}

template <class Functor>
float foldExtreme(const float* values, size_t count) {
  return count < 16 ? fold<Functor>(values, count)
                    : floatExtreme(values, count, std::is_same_v<Functor, Maximum>);
}

// Float16Reader's values are small but exact, so their sum rounds just as the true one would.
// Unless `apart` is 0, a second run as long lies that far on, and the count is a multiple of 16.
template <class Reader>
float sumRuns(const typename Reader::Element* values, size_t count, size_t apart) {
  if (count > (apart != 0 ? kLeaf / 2 : kLeaf)) {
    const size_t half = firstHalf(count);
    return sumRuns<Reader>(values, half, apart) + sumRuns<Reader>(values + half, count - half, apart);
  }
  Reader reader;
  constexpr size_t kSums = Misreads<Reader> ? 2 : 4;  // Decoding float16 takes registers.
  Eight sums[4] = {};
  const auto add = [](Eight& sum, Eight x) {
    sum = {.first = sum.first + x.first, .second = sum.second + x.second};
    settle(sum.first);
    settle(sum.second);
  };
  size_t done = 0;
  const size_t step = apart != 0 ? 16 : 32;
  const auto* others = values + (apart != 0 ? apart : 16);
  for (; done + step <= count; done += step) {
#pragma unroll
    for (size_t i = 0; i < 4; ++i)
      add(sums[i % kSums], reader.read((i < 2 ? values : others) + done + (8 * (i % 2))));
  }
  for (; done + 8 <= count; done += 8) add(sums[0], reader.read(values + done));
  if (done < count) add(sums[1], reader.readPartial(values + done, count - done));
  add(sums[0], sums[1]);
  add(sums[2], sums[3]);
  add(sums[0], sums[2]);
  float total = sumLanes(sums[0].first + sums[0].second) * Reader::kScale;
  float value = 0;
  // Infinity and NaN may be added twice.
  for (const auto* run : {values, values + apart}) {
    for (size_t i = 0; reader.misread() && (i = nextNonFinite<Float16>(run, i, count, value)) < count; ++i)
      total += value;
  }
  return total;
}

// Memory delivers two distant runs sooner than one.
template <class Reader>
float sumStored(const typename Reader::Element* values, size_t count) {
  const size_t half = count >= 16 * kLeaf ? count / 32 * 16 : 0;
  const float rest = sumRuns<Reader>(values + (2 * half), count - (2 * half), 0);
  return half == 0 ? rest : sumRuns<Reader>(values, half, half) + rest;
}

template <class T, auto kFold, class Result = T>
void erased(const void* values, size_t count, void* result) {
  *static_cast<Result*>(result) = kFold(static_cast<const T*>(values), count);
}

template <class Functor, class T>
void combine(void* __restrict totals, const void* __restrict values, size_t count) {
  auto* total = static_cast<T*>(totals);
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) total[i] = Functor{}(total[i], static_cast<const T*>(values)[i]);
}

// Adding the distance from the limit to the greatest magnitude carries into the sign's place.
template <class Bits>
bool anyAbove(const void* values, size_t count, uint64_t limit) {
  constexpr Bits kMagnitude = std::numeric_limits<Bits>::max() / 2;
  const auto distance = static_cast<Bits>(kMagnitude - limit);
  Bits carries = 0;
#pragma clang loop interleave_count(4)
  for (size_t i = 0; i < count; ++i) carries |= (static_cast<const Bits*>(values)[i] & kMagnitude) + distance;
  return carries > kMagnitude;
}

template <class Functor, class T>
constexpr FoldKernel foldKernel() {
  if constexpr (Real<T> && (std::is_same_v<Functor, Maximum> || std::is_same_v<Functor, Minimum>)) {
    return erased<T, static_cast<T (*)(const T*, size_t)>(foldExtreme<Functor>)>;
  } else {
    return erased<T, fold<Functor, T>>;
  }
}

template <class Functor, class T>
constexpr Reducer kReducer{.fold = foldKernel<Functor, T>(), .combine = combine<Functor, T>};

template <class Functor>
constexpr PerCompute<Reducer> kReducers = {kReducer<Functor, float>, kReducer<Functor, double>,
                                           kReducer<Functor, int32_t>, kReducer<Functor, int64_t>,
                                           kReducer<Functor, uint64_t>};

}  // namespace

const PerCompute<Reducer> kSum = {Reducer{.fold = erased<float, sum>, .combine = combine<Add, float>},
                                  kReducer<Add, double>, kReducer<Add, int32_t>, kReducer<Add, int64_t>,
                                  kReducer<Add, int64_t>};
const PerCompute<Reducer> kProduct = {kReducer<Multiply, float>, kReducer<Multiply, double>,
                                      kReducer<Multiply, int32_t>, kReducer<Multiply, int64_t>,
                                      kReducer<Multiply, int64_t>};
const PerCompute<Reducer> kLargest = kReducers<Maximum>;
const PerCompute<Reducer> kSmallest = kReducers<Minimum>;

float sum(const float* values, size_t count) { return sumStored<Float32Reader>(values, count); }

FoldKernel storedSum(Stored stored) {
  if (stored == Stored::kFloat16) {
    return subnormalsAreFree() ? erased<uint16_t, sumStored<Float16Reader>, float>
                               : erased<uint16_t, sumStored<SmallFloatReader<Float16, false>>, float>;
  }
  if (stored == Stored::kBFloat16) return erased<uint16_t, sumStored<BFloat16Reader>, float>;
  return stored == Stored::kFloat32 ? erased<float, sum> : nullptr;
}

bool anyMagnitudeAbove(const void* values, size_t count, size_t elementBytes, uint64_t limit) {
  auto* kernel = elementBytes == 8 ? anyAbove<uint64_t> : anyAbove<uint32_t>;
  if (elementBytes < 4) kernel = elementBytes == 2 ? anyAbove<uint16_t> : anyAbove<uint8_t>;
  return kernel(values, count, limit);
}

}  // namespace ht::kernels
