#include "kernels/sampling.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simd/math.h"

namespace ht::kernels {

using namespace simd;

double largestOrNaN(const double* values, size_t count) {
  F64 largest[2] = {splat(values[0]), splat(values[0])};
  Vec<int64_t> unordered{};
  const auto include = [&](F64 a, F64 b) {
    largest[0] = quickMax(largest[0], a);
    largest[1] = quickMax(largest[1], b);
    unordered |= (a != a) | (b != b);  // NOLINT(misc-redundant-expression)
  };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) include(load(values + i), load(values + i + 2));
  for (; i < count; ++i) include(splat(values[i]), splat(values[i]));
  const F64 both = quickMax(largest[0], largest[1]);
  return any(unordered) ? NAN : std::max(both[0], both[1]);
}

void weighLogits(const double* logits, float* weights, size_t count, double least, double largest,
                 double scale) {
  const F64 floor = splat(least);
  const F64 top = splat(largest);
  const F64 masked = pinned(double{-kInfinity});
  const auto exponent = [&](F64 x) { return x == top ? F64{} : (x < floor ? masked : (x - top) * scale); };
  for (size_t i = 0; i < count; i += 4) {
    const size_t left = count - i;
    const F32 x = narrowBoth(exponent(loadUpTo(logits + i, left)),
                             left > 2 ? exponent(loadUpTo(logits + i + 2, left - 2)) : masked);
    // Below this a weight would be subnormal, and is far too small for a draw of 53 bits to reach.
    const I32 counts = x > pinned(-87.0F);
    F32 result{};
    if (any(counts)) result = counts ? expInRange(counts ? x : F32{}) : F32{};
    storeUpTo(weights + i, result, left);
  }
}

void dropBelow(float* weights, size_t count, float least) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) weights[i] = weights[i] < least ? 0 : weights[i];
}

void dropLightest(Candidate* candidates, size_t count, float* weights, double allowance) {
  // Quickselect. The last candidate of the range always stays, and pivots follow no pattern of the input.
  for (uint64_t state = count; count > 1;) {
    state = (state * 6364136223846793005U) + 1;
    const Candidate pivot = candidates[((state >> 32) * count) >> 32];
    size_t lighter = 0;
    double total = 0;
    for (size_t i = 0; i < count; ++i) {
      if (!(candidates[i] < pivot)) continue;
      total += weights[candidates[i].index];
      std::swap(candidates[i], candidates[lighter++]);
    }
    if (total > allowance) {
      count = lighter;
      continue;
    }
    for (size_t i = 0; i < lighter; ++i) weights[candidates[i].index] = 0;
    allowance -= total;
    candidates += lighter;
    count -= lighter;
  }
}

}  // namespace ht::kernels
