#include "kernels/blocks/decoding.h"

namespace ht::kernels {
namespace {

// 32 codes of five bits, times one scale, plus one offset.
struct Q51 {
  static constexpr size_t kValues = 32;

  Half scale;
  Half offset;
  uint8_t highBits[4];
  uint8_t lowBits[16];

  void decode(float* values) const {
    const float step = scale.value();
    const float minimum = -offset.value();
    for (size_t half = 0; half < 2; ++half)
      expand(nibbles(lowBits, half) | fifthBits(highBits + (2 * half)), step, minimum, values + (16 * half));
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q5_1">() {
  return {.decode = decodeEach<Q51>};
}

}  // namespace ht::kernels
