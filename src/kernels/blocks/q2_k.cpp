#include "kernels/blocks/decoding.h"

namespace ht::kernels {
namespace {

// Sixteen groups of sixteen codes of two bits. A group's scale and minimum are nibbles, times the block's
// units.
struct Q2K {
  static constexpr size_t kValues = 256;

  uint8_t groups[16];
  uint8_t codes[64];
  Half scaleUnit;
  Half minimumUnit;

  void decode(float* values) const {
    const float scale = scaleUnit.value();
    const float minimum = minimumUnit.value();
#pragma nounroll
    for (size_t group = 0; group < 16; ++group) {
      expand(fieldsOfGroup<2>(codes, group), scale * static_cast<float>(groups[group] & 15),
             minimum * static_cast<float>(groups[group] >> 4), values + (16 * group));
    }
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q2_k">() {
  return {.decode = decodeEach<Q2K>};
}

}  // namespace ht::kernels
