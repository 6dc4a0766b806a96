#pragma once

#include <cstdint>

namespace ht::kernels {

// How a window moves along one axis: tap k of result i reads position i * stride + k * dilation - before.
// These, the span, and the lengths of the input and the result are all below 2^31.
struct Slide {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;

  [[nodiscard]] int64_t span() const { return ((size - 1) * dilation) + 1; }
};

struct Window {
  Slide down;
  Slide across;

  [[nodiscard]] int64_t taps() const { return down.size * across.size; }
};

}  // namespace ht::kernels
