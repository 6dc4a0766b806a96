#include "kernels/blocks/six_bit_scales.h"

namespace ht::kernels {
namespace {

// Eight groups of 32 codes of five bits.
struct Q5K {
  static constexpr size_t kValues = 256;

  SixBitScales scales;
  uint8_t highBits[32];
  uint8_t lowBits[128];

  void decode(float* values) const {
    scales.decode(values,
                  [&](size_t i) { return fieldsOfGroup<4>(lowBits, i) | (fieldsOfGroup<1>(highBits, i) << 4); });
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q5_k">() {
  return {.decode = decodeEach<Q5K>};
}

}  // namespace ht::kernels
