#include "kernels/blocks/encoding.h"
#include "kernels/blocks/woven_reading.h"

namespace ht::kernels {
namespace {

// 32 signed bytes, times one scale.
struct Q80 {
  static constexpr size_t kValues = 32;

  Half scale;
  uint8_t codes[32];

  void decode(float* values) const {
    const float step = scale.value();
    for (size_t i = 0; i < kValues; i += 16) expand(loadBytes(codes + i), step, 0, values + i);
  }

  // As ggml's reference does: codes come from the scale before it is rounded, and ties go away from zero.
  void encode(const float* values) {
    const float step = largestMagnitude(values, kValues) / 127;
    const F32 inverse = inverseOf(simd::splat(step));
    scale = Half::nearestTo(step);
    const auto codeOf = [&](F32 x) {
      // With a whole half, the float just below 0.5 would round up to 1.
      const F32 underHalf = __builtin_elementwise_copysign(simd::splat(0x1.fffffep-2F), x);
      return simd::truncated((x * inverse) + underHalf);
    };
    for (size_t i = 0; i < kValues; i += 16) simd::storeBytes(codes + i, codesOf(values + i, codeOf));
  }
};

struct Q80Reader {
  using Dot = SignedPairs;
  static constexpr Weave kWeave{.bytes = sizeof(Q80), .halfAt = offsetof(Q80, scale)};
  static constexpr uint8_t kGroupLength = 32;
  static constexpr uint8_t kCentre = 0;
  static constexpr bool kHasMinimum = false;

  static U32 codes(WovenBlock block, size_t quad) { return block.word(offsetof(Q80, codes) + (4 * quad)); }

  simd::Float16Decoder halves;
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q8_0">() {
  return {.decode = decodeEach<Q80>, .encode = encodeEach<Q80>, .integer = &kIntegerKernels<Q80Reader>};
}

}  // namespace ht::kernels
