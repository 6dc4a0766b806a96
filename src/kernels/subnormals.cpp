#include "kernels/subnormals.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;
using Clock = std::chrono::steady_clock;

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

// Calls for each tick of the clock's unit, from `start` to a later reading, which is left there. A browser's
// clock moves in steps of up to a millisecond. Gives 0 if it stands still for several of those.
float pace(float value, Clock::time_point& start) {
  for (int calls = 1; calls <= 2000; ++calls) {
    multiplyMany(value);
    const Clock::duration elapsed = Clock::now() - start;
    if (elapsed < std::chrono::microseconds(50)) continue;
    start += elapsed;
    return static_cast<float>(calls) / static_cast<float>(elapsed.count());
  }
  return 0;
}

bool timeSubnormals() {
  Clock::time_point start = Clock::now();
  if (pace(1, start) == 0) return false;  // This also finds the edge of a step.
  // An interruption only ever slows a round, so the best of each kind counts. A stall costs 20 times or more.
  float normal = 0;
  float subnormal = 0;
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
