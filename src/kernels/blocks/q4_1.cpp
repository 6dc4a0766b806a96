#include "kernels/blocks/decoding.h"

namespace ht::kernels {
namespace {

// 32 nibbles, times one scale, plus one offset.
struct Q41 {
  static constexpr size_t kValues = 32;

  Half scale;
  Half offset;
  uint8_t codes[16];

  void decode(float* values) const {
    const float step = scale.value();
    const float minimum = -offset.value();
    for (size_t half = 0; half < 2; ++half) expand(nibbles(codes, half), step, minimum, values + (16 * half));
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q4_1">() {
  return {.decode = decodeEach<Q41>};
}

}  // namespace ht::kernels
