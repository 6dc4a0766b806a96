#include "kernels/blocks/encoding.h"
#include "kernels/blocks/woven_reading.h"

namespace ht::kernels {
namespace {

using SixBitLevels = Levels<-32, 31>;

// For four groups, the scales in whole units that do best, among those near the one that makes the value of
// the largest magnitude -32.
F32 chooseScales(const FourGroups<16>& groups, float unit) {
  const F32 extreme = groups.greatest > -groups.least ? groups.greatest : groups.least;
  const F32 tight = extreme * inverseOf(simd::splat(-32 * unit));
  const F32 stride = __builtin_elementwise_copysign(clamped(simd::abs(tight) / 80, 1, 2), tight);
  BestFit best;
#pragma nounroll
  for (int trial = -3; trial <= 10; ++trial) {
    const F32 scale = simd::nearest(clamped(tight + (stride * static_cast<float>(trial)), -128, 127));
    best.offer(groups.squaredError(SixBitLevels(scale * unit, F32{})), scale, F32{});
  }
  return best.scale;
}

// Sixteen groups of sixteen codes of six bits, less 32. A group's scale is a signed byte, times a unit.
struct Q6K {
  static constexpr size_t kValues = 256;

  uint8_t lowBits[128];  // Each 64 bytes hold 128 nibbles, the low ones first.
  uint8_t highBits[64];
  int8_t scales[16];
  Half scaleUnit;

  static constexpr size_t lowBitsAt(size_t group) { return (group / 8 * 64) + (group % 4 * 16); }
  static constexpr size_t nibbleOf(size_t group) { return group / 4 % 2; }

  void decode(float* values) const {
    const float unit = scaleUnit.value();
#pragma nounroll
    for (size_t group = 0; group < 16; ++group) {
      const U32 codes =
          nibbles(lowBits + lowBitsAt(group), nibbleOf(group)) | (fieldsOfGroup<2>(highBits, group) << 4);
      expand(subtractFromBytes(codes, 32), unit * static_cast<float>(scales[group]), 0,
             values + (16 * group));
    }
  }

  void encode(const float* values) {
    *this = {};
    // A largest scale of 120 leaves the search room above it.
    scaleUnit = unitOfAtLeast(largestMagnitude(values, kValues) / (32 * 120));
    const float unit = scaleUnit.value();
    F32 chosen{};
#pragma nounroll
    for (size_t group = 0; group < 16; ++group) {
      const float* own = values + (16 * group);
      if (group % 4 == 0) chosen = chooseScales(FourGroups<16>(own), unit);
      scales[group] = static_cast<int8_t>(chosen[group % 4]);
      const SixBitLevels levels(simd::splat(chosen[group % 4] * unit), F32{});
      const U32 codes = codesOf(own, [&](F32 x) { return levels.codeOf(x) + 32; });
      addBits(lowBits + lowBitsAt(group), bitsOfBytes(codes, 0, 4) << (4 * nibbleOf(group)));
      addFields<2>(highBits, group, bitsOfBytes(codes, 4, 2));
    }
  }
};

struct Q6KReader : NibbleReader {
  static constexpr Weave kWeave{.bytes = sizeof(Q6K), .halfAt = offsetof(Q6K, scaleUnit)};
  static constexpr uint8_t kGroupLength = 16;
  static constexpr uint8_t kCentre = 32;
  static constexpr bool kHasMinimum = false;

  void read(WovenBlock block, auto& sink) const {
    const F32 unit = halves.decodeAny(block.half(kWeave.halfAt));
#pragma nounroll
    for (size_t half = 0; half < 2; ++half) {
#pragma unroll
      for (size_t group = 0; group < 8; ++group) {
        const WovenBlock low = block.from(64 * half);
        const WovenBlock high = block.from(32 * half);
        const U32 scales = block.from(8 * half).word(offsetof(Q6K, scales) + (group / 4 * 4));
        const I32 scale = simd::as<I32>(scales << (24 - (group % 4 * 8))) >> 24;
        sink.add(unit * simd::toFloats(scale), {}, [&](size_t quad) {
          return nibble(low.word(Q6K::lowBitsAt(group) + (4 * quad)), Q6K::nibbleOf(group)) |
                 above(high.word(offsetof(Q6K, highBits) + (group % 2 * 16) + (4 * quad)), group / 2 * 2,
                       highPair);
        });
      }
    }
  }

  U32 highPair = simd::pinned(simd::inEachByte(0x30));
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q6_k">() {
  return {.decode = decodeEach<Q6K>, .encode = encodeEach<Q6K>, .integer = &kIntegerKernels<Q6KReader>};
}

}  // namespace ht::kernels
