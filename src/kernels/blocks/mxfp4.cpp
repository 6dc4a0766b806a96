#include "kernels/blocks/uneven_levels.h"

namespace ht::kernels {
namespace {

// Twice the values of a float with a sign, two exponent bits and one more, which makes them whole.
constexpr LevelTable kDoubledFloats = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

// 32 floats of four bits, times 2^(exponent - 127).
struct Mxfp4 {
  static constexpr size_t kValues = 32;

  uint8_t exponent;
  uint8_t codes[16];

  void decode(float* values) const {
    // Half that power, which is subnormal for the first two exponents.
    const uint32_t scale = exponent < 2 ? 1U << (21 + exponent) : (exponent - 1U) << 23;
    expandLevels(kDoubledFloats, codes, simd::as<float>(scale), values);
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"mxfp4">() {
  return {.decode = decodeEach<Mxfp4>};
}

}  // namespace ht::kernels
