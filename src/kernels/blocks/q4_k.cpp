#include "kernels/blocks/encoding.h"
#include "kernels/blocks/six_bit_scales.h"
#include "kernels/blocks/woven_reading.h"

namespace ht::kernels {
namespace {

using NibbleLevels = Levels<0, 15>;
using Groups = FourGroups<32>;

// Tries several ways to spread each group over the codes, and fits a line to each by least squares.
BestFit fitLines(const Groups& groups) {
  constexpr float kCount = 32;
  F32 sum{};
  for (const F32 x : groups.values) sum += x;
  const F32 range = groups.greatest - groups.least;
  BestFit best;
  best.scale = range / 15;
  best.minimum = -groups.least;
#pragma nounroll
  for (int trial = 0; trial < 12; ++trial) {
    // Past 15 steps, the ends are clipped equally.
    const float steps = 14.2F + (0.2F * static_cast<float>(trial));
    const F32 step = range / steps;
    const NibbleLevels levels(step, (step * ((15 - steps) / 2)) - groups.least);
    F32 codeSum{};
    F32 codeSquares{};
    F32 products{};
#pragma unroll 2
    for (const F32 x : groups.values) {
      const F32 code = levels.codeOf(x);
      codeSum += code;
      codeSquares += code * code;
      products += code * x;
    }
    F32 scale = ((kCount * products) - (codeSum * sum)) / ((kCount * codeSquares) - (codeSum * codeSum));
    F32 minimum = ((scale * codeSum) - sum) / kCount;
    // A minimum cannot be negative, so the line may have to pass through 0. Equal codes give NaN, and do too.
    const I32 isFree = minimum > 0;
    scale = isFree ? scale : products / codeSquares;
    minimum = isFree ? minimum : F32{};
    // At the fit, this is the squared error less the sum of the values' squares.
    best.offer((minimum * sum) - (scale * products), scale, minimum);
  }
  return best;
}

// The fitted lines in whole units: the nearest ones, or neighbours that do better.
BestFit roundLines(const Groups& groups, const BestFit& lines, float scaleUnit, float minimumUnit) {
  const F32 nearestScale = simd::nearest(lines.scale * inverseOf(simd::splat(scaleUnit)));
  const F32 nearestMinimum = simd::nearest(lines.minimum * inverseOf(simd::splat(minimumUnit)));
  BestFit best;
#pragma nounroll
  for (int trial = 0; trial < 9; ++trial) {
    const int scaleChange = (trial / 3) - 1;
    const int minimumChange = (trial % 3) - 1;
    const F32 scale = clamped(nearestScale + static_cast<float>(scaleChange), 0, 63);
    const F32 minimum = clamped(nearestMinimum + static_cast<float>(minimumChange), 0, 63);
    best.offer(groups.squaredError(NibbleLevels(scale * scaleUnit, minimum * minimumUnit)), scale, minimum);
  }
  return best;
}

// The unit of which the largest is 63. A fit may overshoot the values, and so the range of a float16.
Half unitFor(F32 first, F32 second) {
  return unitOfAtLeast(clamped(simd::largestLane(simd::quickMax(first, second)) / 63, 0, 65504)[0]);
}

// Eight groups of 32 nibbles.
struct Q4K {
  static constexpr size_t kValues = 256;

  SixBitScales scales;
  uint8_t codes[128];

  void decode(float* values) const {
    scales.decode(values, [&](size_t i) { return fieldsOfGroup<4>(codes, i); });
  }

  void encode(const float* values) {
    const Groups groups[] = {Groups(values), Groups(values + 128)};
    const BestFit lines[] = {fitLines(groups[0]), fitLines(groups[1])};
    *this = {};
    scales.scaleUnit = unitFor(lines[0].scale, lines[1].scale);
    scales.minimumUnit = unitFor(lines[0].minimum, lines[1].minimum);
    const float scaleUnit = scales.scaleUnit.value();
    const float minimumUnit = scales.minimumUnit.value();
    BestFit units;
#pragma nounroll
    for (size_t group = 0; group < 8; ++group) {
      if (group % 4 == 0) units = roundLines(groups[group / 4], lines[group / 4], scaleUnit, minimumUnit);
      const float scale = units.scale[group % 4];
      const float minimum = units.minimum[group % 4];
      scales.set(group, static_cast<uint8_t>(scale), static_cast<uint8_t>(minimum));
      const NibbleLevels levels(simd::splat(scale * scaleUnit), simd::splat(minimum * minimumUnit));
#pragma nounroll
      for (size_t i = 2 * group; i < (2 * group) + 2; ++i)
        addFields<4>(codes, i, codesOf(values + (16 * i), [&](F32 x) { return levels.codeOf(x); }));
    }
  }
};

struct Q4KReader : SixBitScalesReader {
  static constexpr Weave kWeave{.bytes = sizeof(Q4K)};
  static constexpr uint8_t kCentre = 0;

  void read(WovenBlock block, auto& sink) const {
    Factors factors;
    readFactors(block, factors);
#pragma nounroll
    for (size_t pair = 0; pair < 4; ++pair) {
#pragma unroll
      for (size_t which = 0; which < 2; ++which) {
        const size_t group = (2 * pair) + which;
        const WovenBlock own = block.from(32 * pair);
        sink.add(factors.scales[group], factors.minimums[group],
                 [&](size_t quad) { return nibble(own.word(offsetof(Q4K, codes) + (4 * quad)), which); });
      }
    }
  }
};

}  // namespace

template <>
BlockCodec blockCodecFor<"q4_k">() {
  return {.decode = decodeEach<Q4K>, .encode = encodeEach<Q4K>, .integer = &kIntegerKernels<Q4KReader>};
}

}  // namespace ht::kernels
