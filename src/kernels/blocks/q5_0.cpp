#include "kernels/blocks/decoding.h"

namespace ht::kernels {
namespace {

// 32 codes of five bits, less 16, times one scale.
struct Q50 {
  static constexpr size_t kValues = 32;

  Half scale;
  uint8_t highBits[4];
  uint8_t lowBits[16];

  void decode(float* values) const {
    const float step = scale.value();
    for (size_t half = 0; half < 2; ++half) {
      const U32 codes = nibbles(lowBits, half) | fifthBits(highBits + (2 * half));
      expand(subtractFromBytes(codes, 16), step, 0, values + (16 * half));
    }
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q5_0">() {
  return {.decode = decodeEach<Q50>};
}

}  // namespace ht::kernels
