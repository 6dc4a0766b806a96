#include "kernels/stencil.h"

#include <algorithm>

#include "kernels/kernel.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kVectors = kStripsAtOnce * kStripWidth / 4;

// The results of kStripsAtOnce strips, in eight registers.
class Results {
 public:
  Results(const float* from, const Strip* strips) : strips_(strips) {
#pragma unroll
    for (size_t i = 0; i < kStripsAtOnce; ++i) from_[i] = offsetBy(from, strips[i].from);
  }

  // values[v] = update(values[v], what the tap reads for it)
  template <class Update>
  [[gnu::always_inline]] void take(uint32_t tap, const Update& update) {
#pragma unroll
    for (size_t v = 0; v < kVectors; ++v) {
      values[v] = update(values[v], load(offsetBy(from_[v / 2], tap) + (4 * (v % 2))));
      settle(values[v]);
    }
  }

  [[gnu::always_inline]] void write(float* to) const {
#pragma unroll
    for (size_t v = 0; v < kVectors; ++v) store(offsetBy(to, strips_[v / 2].to) + (4 * (v % 2)), values[v]);
  }

  F32 values[kVectors];

 private:
  const Strip* strips_;
  const float* from_[kStripsAtOnce];
};

template <bool kHasChains>
[[gnu::noinline]] void sumInChains(const StencilPass pass, const float* weights, float bias,
                                   const float* divisors) {
  const size_t chain = longestChain(pass.tapCount);
  for (const Strip* strips = pass.strips; strips != pass.strips + pass.stripCount; strips += kStripsAtOnce) {
    Results results(pass.from, strips);
    const auto addTaps = [&](size_t tap, size_t end) {
#pragma clang loop unroll(disable)
      do {
        const F32 weight = splat(weights[tap]);
        results.take(pass.taps[tap], [&](F32 sum, F32 value) { return madd(weight, value, sum); });
      } while (++tap != end);
    };
    std::fill_n(results.values, kVectors, splat(bias));
    if constexpr (kHasChains) {
      for (size_t tap = 0; tap < pass.tapCount; tap += chain) {
        const Results earlier = results;
        std::fill_n(results.values, kVectors, F32{});
        addTaps(tap, std::min(tap + chain, pass.tapCount));
#pragma unroll
        for (size_t v = 0; v < kVectors; ++v) results.values[v] += earlier.values[v];
      }
    } else {
      addTaps(0, pass.tapCount);
    }
    if (divisors != nullptr) {
#pragma unroll
      for (size_t v = 0; v < kVectors; ++v, divisors += 4) results.values[v] /= load(divisors);
    }
    results.write(pass.to);
  }
}

template <class Larger>
[[gnu::noinline]] void foldTaps(const StencilPass pass, Larger larger) {
  for (const Strip* strips = pass.strips; strips != pass.strips + pass.stripCount; strips += kStripsAtOnce) {
    Results results(pass.from, strips);
    std::fill_n(results.values, kVectors, F32{});
    results.take(pass.taps[0], [](F32 /*unset*/, F32 value) { return value; });
#pragma clang loop unroll(disable)
    for (size_t tap = 1; tap < pass.tapCount; ++tap) results.take(pass.taps[tap], larger);
    results.write(pass.to);
  }
}

}  // namespace

void sumTaps(const StencilPass& pass, const float* weights, float bias, const float* divisors) {
  const bool hasChains = pass.tapCount > longestChain(pass.tapCount);
  (hasChains ? sumInChains<true> : sumInChains<false>)(pass, weights, bias, divisors);
}

void largestTaps(const StencilPass& pass, bool mayHaveNaN) {
  if (mayHaveNaN) return foldTaps(pass, [](F32 a, F32 b) { return __builtin_elementwise_maximum(a, b); });
  foldTaps(pass, [](F32 a, F32 b) { return quickMax(a, b); });
}

}  // namespace ht::kernels
