#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/blocks/decoding.h"
#include "kernels/blocks/woven_reading.h"

namespace ht::kernels {

// How q4_k and q5_k begin: for each of eight groups of 32 codes, a scale and a minimum of six bits, and the
// units of both. The first four groups' are the low bits of a byte each. The others' have a nibble in `late`,
// and their top two bits above those of the group four before.
struct SixBitScales {
  Half scaleUnit;
  Half minimumUnit;
  uint8_t scales[4];
  uint8_t minimums[4];
  uint8_t late[4];

  [[nodiscard]] float scale(size_t group) const { return field(scales, 0, group); }
  [[nodiscard]] float minimum(size_t group) const { return field(minimums, 4, group); }

  // In the order of the groups.
  void set(size_t group, uint8_t scale, uint8_t minimum) {
    const size_t i = group % 4;
    if (group < 4) {
      scales[i] = scale;
      minimums[i] = minimum;
    } else {
      scales[i] |= scale >> 4 << 6;
      minimums[i] |= minimum >> 4 << 6;
      late[i] = (scale & 15) | (minimum << 4);
    }
  }

  // `codesOf` gives each sixteen codes in turn.
  template <class CodesOf>
  void decode(float* values, const CodesOf& codesOf) const {
    const float scaleStep = scaleUnit.value();
    const float minimumStep = minimumUnit.value();
#pragma nounroll
    for (size_t i = 0; i < 16; ++i)
      expand(codesOf(i), scaleStep * scale(i / 2), minimumStep * minimum(i / 2), values + (16 * i));
  }

 private:
  [[nodiscard]] float field(const uint8_t* early, int lateShift, size_t group) const {
    const size_t i = group % 4;
    return static_cast<float>(group < 4 ? early[i] & 63
                                        : ((late[i] >> lateShift) & 15) | (early[i] >> 6 << 4));
  }
};

struct SixBitScalesReader : NibbleReader {
  static constexpr uint8_t kGroupLength = 32;
  static constexpr bool kHasMinimum = true;

  // Each group's, for four rows.
  struct Factors {
    F32 scales[8];
    F32 minimums[8];
  };

  void readFactors(WovenBlock block, Factors& factors) const {
    const U32 units = block.word(offsetof(SixBitScales, scaleUnit));
    const U32 late = block.word(offsetof(SixBitScales, late));
    readFields(block.word(offsetof(SixBitScales, scales)), nibble(late, 0), halves.decodeAny(units << 16),
               factors.scales);
    readFields(block.word(offsetof(SixBitScales, minimums)), nibble(late, 1), halves.decodeAny(units),
               factors.minimums);
    // They wait in memory, since there are no registers for them.
    asm volatile("" : : "r"(&factors) : "memory");
  }

  U32 sixBits = simd::pinned(63U);
  U32 fifthAndSixthBits = simd::pinned(simd::inEachByte(0x30));

 private:
  void readFields(U32 early, U32 lateNibbles, F32 unit, F32* fields) const {
    const U32 late = lateNibbles | above(early, 6, fifthAndSixthBits);
#pragma unroll
    for (size_t i = 0; i < 8; ++i)
      fields[i] = unit * simd::toFloats(simd::as<I32>(((i < 4 ? early : late) >> (i % 4 * 8)) & sixBits));
  }
};

}  // namespace ht::kernels
