#include "kernels/blocks/six_bit_scales.h"
#include "kernels/blocks/woven_reading.h"

namespace ht::kernels {
namespace {

// Eight groups of 32 codes of five bits.
struct Q5K {
  static constexpr size_t kValues = 256;

  SixBitScales scales;
  uint8_t highBits[32];
  uint8_t lowBits[128];

  void decode(float* values) const {
    scales.decode(values, [&](size_t i) {
      return fieldsOfGroup<4>(lowBits, i) | (fieldsOfGroup<1>(highBits, i) << 4);
    });
  }
};

struct Q5KReader : SixBitScalesReader {
  static constexpr Weave kWeave{.bytes = sizeof(Q5K)};
  static constexpr uint8_t kCentre = 16;  // Only so that sums fit. The minimum makes up for it.

  void read(WovenBlock block, auto& sink) const {
    Factors factors;
    readFactors(block, factors);
    // Unrolled, since V8 makes four instructions of a shift by a variable.
#pragma unroll
    for (size_t group = 0; group < 8; ++group) {
      const WovenBlock own = block.from(0);
      const F32 scales = factors.scales[group];
      sink.add(scales, simd::madd(scales, lessCentre, factors.minimums[group]), [&](size_t quad) {
        return nibble(own.word(offsetof(Q5K, lowBits) + (group / 2 * 32) + (4 * quad)), group % 2) |
               above(own.word(offsetof(Q5K, highBits) + (4 * quad)), group, fifthBit);
      });
    }
  }

  U32 fifthBit = simd::pinned(simd::inEachByte(16));
  F32 lessCentre = simd::pinned<float>(-kCentre);
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q5_k">() {
  return {.decode = decodeEach<Q5K>, .integer = &kIntegerKernels<Q5KReader>};
}

}  // namespace ht::kernels
