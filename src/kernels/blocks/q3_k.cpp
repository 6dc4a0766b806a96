#include "kernels/blocks/decoding.h"

namespace ht::kernels {
namespace {

// Sixteen groups of sixteen codes of three bits, less 4. A group's scale is six bits, less 32, times a unit.
struct Q3K {
  static constexpr size_t kValues = 256;

  uint8_t highBits[32];
  uint8_t lowBits[64];
  uint8_t lowScales[8];
  uint8_t highScales[4];
  Half scaleUnit;

  void decode(float* values) const {
    const float unit = scaleUnit.value();
#pragma nounroll
    for (size_t group = 0; group < 16; ++group) {
      const int low = (lowScales[group % 8] >> (group / 8 * 4)) & 15;
      const int high = (highScales[group % 4] >> (group / 4 * 2)) & 3;
      const U32 codes = fieldsOfGroup<2>(lowBits, group) | (fieldsOfGroup<1>(highBits, group) << 2);
      expand(subtractFromBytes(codes, 4), unit * static_cast<float>((low | (high << 4)) - 32), 0,
             values + (16 * group));
    }
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q3_k">() {
  return {.decode = decodeEach<Q3K>};
}

}  // namespace ht::kernels
