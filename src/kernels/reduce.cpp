#include "kernels/reduce.h"

#include <cmath>
#include <limits>

#include "kernels/arithmetic.h"
#include "kernels/subnormals.h"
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

// Float16Reader's values are small but exact, so their sum rounds just as the true one would.
template <class Reader>
float sumStored(const typename Reader::Element* values, size_t count) {
  if (count > kLeaf) {
    const size_t half = firstHalf(count);
    return sumStored<Reader>(values, half) + sumStored<Reader>(values + half, count - half);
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
  for (; done + 32 <= count; done += 32) {
#pragma unroll
    for (size_t i = 0; i < 4; ++i) add(sums[i % kSums], reader.read(values + done + (8 * i)));
  }
  for (; done + 8 <= count; done += 8) add(sums[0], reader.read(values + done));
  if (done < count) add(sums[1], reader.readPartial(values + done, count - done));
  add(sums[0], sums[1]);
  add(sums[2], sums[3]);
  add(sums[0], sums[2]);
  float total = sumLanes(sums[0].first + sums[0].second) * Reader::kScale;
  float value = 0;
  for (size_t i = 0; reader.misread() && (i = nextNonFinite<Float16>(values, i, count, value)) < count; ++i)
    total += value;
  return total;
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
constexpr Reducer kReducer{.fold = erased<T, fold<Functor, T>>, .combine = combine<Functor, T>};

template <class Functor>
constexpr PerCompute<Reducer> kReducers = {kReducer<Functor, float>, kReducer<Functor, double>,
                                           kReducer<Functor, int32_t>, kReducer<Functor, int64_t>,
                                           kReducer<Functor, uint64_t>};

}  // namespace

const PerCompute<Reducer> kSum = {Reducer{.fold = erased<float, sum>, .combine = combine<Add, float>},
                                  kReducer<Add, double>, kReducer<Add, int32_t>, kReducer<Add, int64_t>,
                                  kReducer<Add, int64_t>};
const PerCompute<Reducer> kProduct = kReducers<Multiply>;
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

// Each addition's rounding error is recovered exactly and kept apart (Knuth's two-sum).
void accumulate(double* __restrict block, size_t rows, size_t columns, double* __restrict totals,
                double* __restrict errors) {
  for (size_t row = 0; row < rows; ++row, block += columns) {
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < columns; ++i) {
      const double total = totals[i] + block[i];
      const double added = total - totals[i];
      const double error = (totals[i] - (total - added)) + (block[i] - added);
      errors[i] += std::isfinite(total) ? error : 0;
      totals[i] = total;
      block[i] = total + errors[i];
    }
  }
}

void accumulate(uint64_t* __restrict block, size_t rows, size_t columns, uint64_t* __restrict totals) {
  for (size_t row = 0; row < rows; ++row, block += columns) {
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < columns; ++i) block[i] = totals[i] += block[i];
  }
}

}  // namespace ht::kernels
