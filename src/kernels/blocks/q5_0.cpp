#include "kernels/blocks/decoding.h"
#include "kernels/blocks/woven_reading.h"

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

struct Q50Reader : NibbleReader {
  static constexpr Weave kWeave{
      .bytes = sizeof(Q50), .halfAt = offsetof(Q50, scale), .bitsAt = offsetof(Q50, highBits)};
  static constexpr uint8_t kGroupLength = 32;
  static constexpr uint8_t kCentre = 16;
  static constexpr bool kHasMinimum = false;

  [[nodiscard]] U32 codes(WovenBlock block, size_t quad) const {
    return nibble(block.word(offsetof(Q50, lowBits) + (quad % 4 * 4)), quad / 4) |
           above(block.word(kWeave.bitsAt), quad, fifthBit);
  }

  U32 fifthBit = simd::pinned(simd::inEachByte(16));
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q5_0">() {
  return {.decode = decodeEach<Q50>, .integer = &kIntegerKernels<Q50Reader>};
}

}  // namespace ht::kernels
