#pragma once

#include <cstddef>
#include <cstdint>

namespace ht::kernels {

// Neighbouring results of one row. The kernel takes kStripsAtOnce, from any rows, so narrow planes fill the
// registers as wide ones do.
struct Strip {
  uint32_t from;  // In bytes, as is the other.
  uint32_t to;
};

inline constexpr size_t kStripWidth = 8;
inline constexpr size_t kStripsAtOnce = 4;

// Convolves one plane of float32, which has been padded so that no tap needs a test. Strips are written in
// order.
struct PlaneConvolution {
  const float* from;
  float* to;
  const Strip* strips;
  size_t stripCount;     // A multiple of kStripsAtOnce.
  const uint32_t* taps;  // Offsets in bytes.
  const float* weights;
  size_t tapCount;
  float bias;
};

void convolvePlane(const PlaneConvolution& plane);

}  // namespace ht::kernels
