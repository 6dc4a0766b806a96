#include "kernels/rows.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/reduce.h"
#include "simd/half.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

using namespace simd;

struct Bounds {
  float smallest;
  float largest;
};

// Skips NaN, which reaches the result through its exponential instead.
Bounds bounds(const float* row, size_t count) {
  Eight low{.first = splat(kInfinity), .second = splat(kInfinity)};
  Eight high{.first = -low.first, .second = -low.first};
  const auto include = [&](Eight x) {
    low = {.first = quickMin(low.first, x.first), .second = quickMin(low.second, x.second)};
    high = {.first = quickMax(high.first, x.first), .second = quickMax(high.second, x.second)};
  };
  size_t i = 0;
  for (; i + 8 <= count; i += 8) include(loadEight(row + i));
  for (; i < count; ++i) include({.first = splat(row[i]), .second = splat(row[i])});
  const F32 least = quickMin(low.first, low.second);
  const F32 most = quickMax(high.first, high.second);
  return {.smallest = std::min({least[0], least[1], least[2], least[3]}),
          .largest = std::max({most[0], most[1], most[2], most[3]})};
}

// Writes e^(x - largest) and returns the sum.
float exponentials(const float* row, float* out, size_t count, Bounds range) {
  const F32 largest = splat(range.largest);
  size_t i = 0;
  if (range.largest - range.smallest < 87) {
    F32 poison{};  // expInRange may turn a NaN into a number.
    for (; i + 4 <= count; i += 4) {
      const F32 x = load(row + i) - largest;
      poison += x;
      store(out + i, expInRange(x));
    }
    if (std::isnan(sumLanes(poison))) return NAN;
  }
  for (; i < count; i += 4)
    storeUpTo(out + i, expAnywhere(loadUpTo(row + i, count - i) - largest), count - i);
  return sum(out, count);
}

void subtract(const float* row, float* out, size_t count, float value) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) out[i] = row[i] - value;
}

// Blocks are summed in 16 lanes, and their sums in float64.
double sumOfSquares(const float* row, size_t count) {
  constexpr size_t kBlock = 512;
  double total = 0;
  for (size_t start = 0; start < count; start += kBlock) {
    const size_t end = std::min(count, start + kBlock);
    F32 sums[4] = {};
    const auto add = [](F32& sum, F32 x) { sum = madd(x, x, sum); };
    size_t i = start;
    for (; i + 16 <= end; i += 16) {
#pragma unroll
      for (size_t j = 0; j < 4; ++j) add(sums[j], load(row + i + (4 * j)));
    }
    for (; i < end; i += 4) add(sums[0], loadUpTo(row + i, end - i));
    total += sumLanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
  return total;
}

double reciprocalRoot(double squares, const RowNorm& norm) {
  return squares == 0 && norm.zeroStays ? 1 : 1 / std::sqrt((squares / norm.divisor) + norm.epsilon);
}

// For rows whose squares leave float32's range.
void standardizeInFloat64(const float* row, float* out, size_t count, const RowNorm& norm) {
  double mean = 0;
  double squares = 0;
#pragma clang loop unroll(disable)
  for (size_t i = 0; norm.centred && i < count; ++i) mean += row[i];
  mean /= count;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) squares += (row[i] - mean) * (row[i] - mean);
  const double factor = reciprocalRoot(squares, norm);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) out[i] = static_cast<float>((row[i] - mean) * factor);
}

template <class T>
bool isFullyMasked(const T* row, size_t count) {
  return std::all_of(row, row + count, [](T score) { return score == -kInfinity; });
}

}  // namespace

void softmaxRow(const float* row, float* out, size_t count) {
  const float factor = 1 / exponentials(row, out, count, bounds(row, count));
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) out[i] *= factor;
}

void logSoftmaxRow(const float* row, float* out, size_t count) {
  const Bounds range = bounds(row, count);
  const auto logSum = static_cast<float>(std::log(double{exponentials(row, out, count, range)}));
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) out[i] = row[i] - range.largest - logSum;
}

template <class T>
void scaleScores(T* __restrict scores, size_t count, T scale, const T* __restrict bias) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) scores[i] *= scale;
  if (bias == nullptr) return;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) scores[i] += bias[i];
}

template <class T>
void maskScores(T* __restrict scores, size_t count, const uint8_t* __restrict mask) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) scores[i] = mask[i] != 0 ? scores[i] : -kInfinity;
}

template void scaleScores(float*, size_t, float, const float*);
template void scaleScores(double*, size_t, double, const double*);
template void maskScores(float*, size_t, const uint8_t*);
template void maskScores(double*, size_t, const uint8_t*);

void attentionWeights(float* row, size_t count) {
  if (isFullyMasked(row, count)) {
    std::fill_n(row, count, 0.0F);
  } else {
    softmaxRow(row, row, count);
  }
}

void attentionWeights(double* row, size_t count) {
  if (isFullyMasked(row, count)) return std::fill(row, row + count, 0.0);
  const double largest = *std::max_element(row, row + count);
  for (size_t i = 0; i < count; ++i) row[i] = std::exp(row[i] - largest);
  double total = 0;
  kSum[static_cast<size_t>(Compute::kFloat64)].fold(row, count, &total);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) row[i] /= total;
}

void normalizeRow(const float* row, float* __restrict out, size_t count, const RowNorm& norm) {
  const float* deviations = row;
  if (norm.centred) {
    // The second pass takes out the first mean's rounding error, so that a constant row gives exact zeros.
    subtract(row, out, count, sum(row, count) / static_cast<float>(count));
    subtract(out, out, count, sum(out, count) / static_cast<float>(count));
    deviations = out;
  }
  const double squares = sumOfSquares(deviations, count);
  const bool underflowMatters = (squares / norm.divisor) + norm.epsilon < 1e-30;
  float factor = 1;
  if (squares <= FLT_MAX && !underflowMatters) {
    factor = static_cast<float>(reciprocalRoot(squares, norm));
  } else {
    standardizeInFloat64(row, out, count, norm);
    deviations = out;
  }

  const float* weight = norm.weight;
  const float* bias = norm.bias;
  const F32 factors = splat(factor);
  const auto finish = [&](size_t i, auto read) {
    F32 value = read(deviations + i) * factors;
    if (weight != nullptr) value *= read(weight + i);
    return bias != nullptr ? value + read(bias + i) : value;
  };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) store(out + i, finish(i, load<float>));
  if (i < count)
    storeUpTo(out + i, finish(i, [&](const float* from) { return loadPartial(from, count - i); }), count - i);
}

}  // namespace ht::kernels
