#include "kernels/blocks/uneven_levels.h"

namespace ht::kernels {
namespace {

// Eight groups of 32 nibbles that pick levels. A group's scale is six bits, less 32, times a unit.
struct Iq4Xs {
  static constexpr size_t kValues = 256;

  Half scaleUnit;
  uint8_t highScales[2];
  uint8_t lowScales[4];
  uint8_t codes[128];

  void decode(float* values) const {
    const float unit = scaleUnit.value();
#pragma nounroll
    for (size_t group = 0; group < 8; ++group) {
      const int low = (lowScales[group / 2] >> (group % 2 * 4)) & 15;
      const int high = (highScales[group / 4] >> (group % 4 * 2)) & 3;
      expandLevels(kUnevenLevels, codes + (16 * group), unit * static_cast<float>((low | (high << 4)) - 32),
                   values + (32 * group));
    }
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"iq4_xs">() {
  return {.decode = decodeEach<Iq4Xs>};
}

}  // namespace ht::kernels
