#include "kernels/subnormals.h"

#include <emscripten/emscripten.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

// A few microseconds of the products that the readers' values go into.
[[gnu::noinline]] void multiplyMany(float value) {
  F32 values = splat(value);
  F32 sums{};
  const F32 scale = pinned(0x1p112F);
#pragma clang loop unroll(disable)
  for (int i = 0; i < 2048; ++i) {
    settle(values);
    F32 scaled = values * scale;
    sums = madd(values, scale, sums);
    settle(scaled);
    settle(sums);
  }
}

// Calls in a millisecond, from `start` to a later reading of the clock, which is left there. A browser's
// clock moves in steps of up to a millisecond. Gives 0 if it stands still for several of those.
[[gnu::noinline]] double pace(float value, double& start) {
  for (int calls = 1; calls <= 2000; ++calls) {
    multiplyMany(value);
    const double now = emscripten_get_now();
    if (now - start >= 0.05) return calls / (now - std::exchange(start, now));
  }
  return 0;
}

bool timeSubnormals() {
  double start = emscripten_get_now();
  if (pace(1, start) == 0) return false;  // This also finds the edge of a step.
  // An interruption only ever slows a round, so the best of each kind counts. A stall costs 20 times or more.
  double normal = 0;
  double subnormal = 0;
  for (int round = 0; round < 5; ++round) {
    normal = std::max(normal, pace(1, start));
    subnormal = std::max(subnormal, pace(0x1p-130F, start));
    if (round > 0 && 4 * subnormal > normal) return true;
  }
  return false;
}

enum class Cost : uint8_t { kUnknown, kFree, kStalls };

// Threads that ask at once each find out, since a page's main thread cannot wait.
constinit std::atomic<Cost> cost = Cost::kUnknown;

}  // namespace

bool subnormalsAreFree() {
  if (cost == Cost::kUnknown) cost = timeSubnormals() ? Cost::kFree : Cost::kStalls;
  return cost == Cost::kFree;
}

}  // namespace ht::kernels
