#include "kernels/blocks/encoding.h"
#include "kernels/blocks/woven_reading.h"

namespace ht::kernels {
namespace {

// 32 nibbles, less 8, times one scale.
struct Q40 {
  static constexpr size_t kValues = 32;

  Half scale;
  uint8_t codes[16];

  void decode(float* values) const {
    const float step = scale.value();
    for (size_t half = 0; half < 2; ++half)
      expand(subtractFromBytes(nibbles(codes, half), 8), step, 0, values + (16 * half));
  }

  // As ggml's reference does: the first value of the largest magnitude becomes -8, whatever its sign.
  void encode(const float* values) {
    const float largest = largestMagnitude(values, kValues);
    const float* extreme = values;
    while (__builtin_fabsf(*extreme) != largest) ++extreme;
    const float step = (largest == 0 ? 0 : *extreme) / -8;
    const F32 inverse = inverseOf(simd::splat(step));
    scale = Half::nearestTo(step);
    const auto codeOf = [&](F32 x) { return clamped(simd::truncated((x * inverse) + 8.5F), 0, 15); };
    simd::storeBytes(codes, codesOf(values, codeOf) | (codesOf(values + 16, codeOf) << 4));
  }
};

struct Q40Reader : NibbleReader {
  static constexpr Weave kWeave{.bytes = sizeof(Q40), .halfAt = offsetof(Q40, scale)};
  static constexpr uint8_t kGroupLength = 32;
  static constexpr uint8_t kCentre = 8;
  static constexpr bool kHasMinimum = false;

  [[nodiscard]] U32 codes(WovenBlock block, size_t quad) const {
    return nibble(block.word(offsetof(Q40, codes) + (quad % 4 * 4)), quad / 4);
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q4_0">() {
  return {.decode = decodeEach<Q40>, .encode = encodeEach<Q40>, .integer = &kIntegerKernels<Q40Reader>};
}

}  // namespace ht::kernels
