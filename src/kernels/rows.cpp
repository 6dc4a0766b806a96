#include "kernels/rows.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "kernels/real.h"
#include "kernels/reduce.h"
#include "kernels/subnormals.h"
#include "simd/half.h"
#include "simd/math.h"
#include "simd/readers.h"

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
template <class Reader>
double sumOfSquares(const typename Reader::Element* row, size_t count) {
  constexpr size_t kBlock = 512;
  Reader reader;
  const F32 scale = pinned(Reader::kScale);
  double total = 0;
  for (size_t start = 0; start < count; start += kBlock) {
    const size_t end = std::min(count, start + kBlock);
    Eight sums[2] = {};
    const auto add = [&](Eight& sum, Eight x) {
      if constexpr (Reader::kScale != 1) x = {.first = x.first * scale, .second = x.second * scale};
      sum = {.first = madd(x.first, x.first, sum.first), .second = madd(x.second, x.second, sum.second)};
    };
    size_t i = start;
    for (; i + 16 <= end; i += 16) {
      add(sums[0], reader.read(row + i));
      add(sums[1], reader.read(row + i + 8));
    }
    if (i + 8 <= end) add(sums[0], reader.read(row + std::exchange(i, i + 8)));
    if (sizeof(*row) == 4 && i < end) add(sums[1], reader.readPartial(row + i, end - i));
    total += sumLanes((sums[0].first + sums[0].second) + (sums[1].first + sums[1].second));
  }
  return total;
}

double reciprocalRoot(double squares, const RowNorm& norm) {
  return squares == 0 && norm.zeroStays ? 1 : 1 / std::sqrt((squares / norm.divisor) + norm.epsilon);
}

bool underflowMatters(double squares, const RowNorm& norm) {
  return (squares / norm.divisor) + norm.epsilon < 1e-30;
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

template <class Reader, class Encoder>
[[gnu::noinline]] bool rescaleAs(const uint16_t* row, uint16_t* out, size_t count, const RowNorm& norm) {
  const double squares = sumOfSquares<Reader>(row, count);
  const double factor = reciprocalRoot(squares, norm);
  // A float16 reader takes an infinity or a NaN for 2^16 or more. Both readers must leave the same rows to
  // the caller, whose sums round differently.
  const double largest = Misreads<Reader> ? 0x1p31 : FLT_MAX;
  const double scale = Misreads<Reader> ? Float16Reader::kScale : 1;
  if (!(squares <= largest && factor * scale <= FLT_MAX) || underflowMatters(squares, norm)) return false;

  Reader reader;
  const Float16Decoder exact;
  const auto decode = [&](const uint16_t* from) {
    if constexpr (!Misreads<Reader>) return decodeBFloat16(load(from));
    // The long way would lose the sign of a zero.
    return Reader::kScale == 1 ? exact(load(from)) : mergeEvenOdd(reader.read(from));
  };
  const Encoder encode;
  const F32 factors = splat(static_cast<float>(factor * Reader::kScale));
  const float* weight = norm.weight;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; i += 8) {
    Eight x = decode(row + i);
    x = {.first = x.first * factors, .second = x.second * factors};
    if (weight != nullptr)
      x = {.first = x.first * load(weight + i), .second = x.second * load(weight + i + 4)};
    store(out + i, encode(x));
  }
  return true;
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

void softmaxRow(const double* row, double* out, size_t count) {
  constexpr auto kType = static_cast<size_t>(Compute::kFloat64);
  constexpr size_t kPiece = 256;
  double largest = 0;
  kLargest[kType].fold(row, count, &largest);
  double shifted[kPiece];
  const void* const exponents[] = {shifted};
  for (size_t start = 0; start < count; start += kPiece) {
    const size_t length = std::min(kPiece, count - start);
    for (size_t i = 0; i < length; ++i) shifted[i] = row[start + i] - largest;
    exp64(exponents, out + start, length);
  }
  double total = 0;
  kSum[kType].fold(out, count, &total);
  for (size_t i = 0; i < count; ++i) out[i] /= total;
}

void attentionWeights(double* row, size_t count) {
  if (isFullyMasked(row, count)) return std::fill(row, row + count, 0.0);
  softmaxRow(row, row, count);
}

bool rescaleStoredRow(Stored stored, const uint16_t* row, uint16_t* out, size_t count, const RowNorm& norm) {
  if (norm.centred || norm.bias != nullptr || count % 8 != 0) return false;
  if (stored == Stored::kBFloat16)
    return rescaleAs<BFloat16Reader, BFloat16Encoder<false>>(row, out, count, norm);
  if (subnormalsAreFree()) return rescaleAs<BasicFloat16Reader<false>, Float16Encoder>(row, out, count, norm);
  return rescaleAs<SmallFloatReader<Float16, false, false>, Float16Encoder>(row, out, count, norm);
}

void normalizeRow(const float* row, float* __restrict out, size_t count, const RowNorm& norm) {
  const float* deviations = row;
  if (norm.centred) {
    // The second pass takes out the first mean's rounding error, so that a constant row gives exact zeros.
    subtract(row, out, count, sum(row, count) / static_cast<float>(count));
    subtract(out, out, count, sum(out, count) / static_cast<float>(count));
    deviations = out;
  }
  const double squares = sumOfSquares<Float32Reader>(deviations, count);
  float factor = 1;
  if (squares <= FLT_MAX && !underflowMatters(squares, norm)) {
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
