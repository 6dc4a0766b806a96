#include "kernels/depthwise.h"

#include <algorithm>

#include "kernels/kernel.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kVectors = kStripsAtOnce * kStripWidth / 4;

// Chains need a second set of sums, which does not fit the registers.
template <bool kHasChains>
[[gnu::noinline]] void convolveInChains(const PlaneConvolution& plane) {
  const auto [inputs, to, firstStrip, stripCount, taps, weights, tapCount, bias] = plane;
  const size_t chain = kHasChains ? longestChain(tapCount) : tapCount;
  for (const Strip* strips = firstStrip; strips != firstStrip + stripCount; strips += kStripsAtOnce) {
    const float* from[kStripsAtOnce];
#pragma unroll
    for (size_t i = 0; i < kStripsAtOnce; ++i) from[i] = offsetBy(inputs, strips[i].from);
    F32 totals[kVectors];
    std::fill_n(totals, kVectors, splat(bias));
    size_t tap = 0;
    do {
      F32 sums[kVectors];
      std::fill_n(sums, kVectors, kHasChains ? F32{} : totals[0]);
      const size_t end = std::min(tap + chain, tapCount);
#pragma clang loop unroll(disable)
      do {
        const F32 weight = splat(weights[tap]);
#pragma unroll
        for (size_t v = 0; v < kVectors; ++v) {
          sums[v] = madd(weight, load(offsetBy(from[v / 2], taps[tap]) + (4 * (v % 2))), sums[v]);
          settle(sums[v]);
        }
      } while (++tap != end);
#pragma unroll
      for (size_t v = 0; v < kVectors; ++v) totals[v] = kHasChains ? totals[v] + sums[v] : sums[v];
    } while (kHasChains && tap != tapCount);
#pragma unroll
    for (size_t v = 0; v < kVectors; ++v) store(offsetBy(to, strips[v / 2].to) + (4 * (v % 2)), totals[v]);
  }
}

}  // namespace

void convolvePlane(const PlaneConvolution& plane) {
  (plane.tapCount > longestChain(plane.tapCount) ? convolveInChains<true> : convolveInChains<false>)(plane);
}

}  // namespace ht::kernels
