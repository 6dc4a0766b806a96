#include "kernels/blocks/uneven_levels.h"

namespace ht::kernels {
namespace {

// 32 nibbles that pick levels, times one scale.
struct Iq4Nl {
  static constexpr size_t kValues = 32;

  Half scale;
  uint8_t codes[16];

  void decode(float* values) const { expandLevels(kUnevenLevels, codes, scale.value(), values); }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"iq4_nl">() {
  return {.decode = decodeEach<Iq4Nl>};
}

}  // namespace ht::kernels
