#pragma once

#include <cstddef>
#include <cstdint>

// Small windows over one plane of float32, which has been padded so that no tap needs a test.
namespace ht::kernels {

// Neighbouring results of one row. Kernels take kStripsAtOnce, from any rows, so narrow planes fill the
// registers as wide ones do.
struct Strip {
  uint32_t from;  // In bytes, as is the other.
  uint32_t to;
};

inline constexpr size_t kStripWidth = 8;
inline constexpr size_t kStripsAtOnce = 4;

struct StencilPass {
  const float* from;
  float* to;
  const Strip* strips;
  size_t stripCount;     // A multiple of kStripsAtOnce.
  const uint32_t* taps;  // Offsets in bytes.
  size_t tapCount;
};

// `divisors` has a value for each lane of each strip, or is null.
void sumTaps(const StencilPass& pass, const float* weights, float bias, const float* divisors);

// NaN wins, but only if `mayHaveNaN`, which takes several times as long.
void largestTaps(const StencilPass& pass, bool mayHaveNaN);

}  // namespace ht::kernels
