#pragma once

#include <cstddef>
#include <limits>

#include "kernels/blocks/decoding.h"
#include "simd/math.h"

// What the formats' encoders share. A format that can be written has encode().
namespace ht::kernels {

inline float largestMagnitude(const float* values, size_t count) {
  F32 largest{};
  for (size_t i = 0; i < count; i += 4) largest = simd::quickMax(largest, simd::abs(simd::load(values + i)));
  return simd::largestLane(largest)[0];
}

// A unit of scales. One that was rounded down would clip the largest values, badly if it is subnormal.
inline Half unitOfAtLeast(float least) {
  const Half nearest = Half::nearestTo(least);
  return nearest.value() < least ? simd::as<Half>(static_cast<uint16_t>(simd::as<uint16_t>(nearest) + 1))
                                 : nearest;
}

// 0 for a scale so small that it has none, whose codes then mean nothing.
inline F32 inverseOf(F32 scale) {
  const F32 inverse = 1.0F / scale;
  return simd::abs(inverse) <= std::numeric_limits<float>::max() ? inverse : F32{};
}

inline F32 clamped(F32 x, float low, float high) {
  return simd::quickMin(simd::quickMax(x, simd::splat(low)), simd::splat(high));
}

// Sixteen values as signed bytes. `codeOf` takes four, and gives whole numbers.
template <class CodeOf>
U32 codesOf(const float* values, const CodeOf& codeOf) {
  I32 codes[4];
  for (size_t i = 0; i < 4; ++i) codes[i] = simd::nearestIntegers(codeOf(simd::load(values + (4 * i))));
  return simd::narrowToSignedBytes(codes);
}

inline void addBits(uint8_t* bytes, U32 bits) { simd::storeBytes(bytes, loadBytes(bytes) | bits); }

// Sets what fieldsOfGroup() reads, in bytes that began as 0.
template <uint32_t kWidth>
void addFields(uint8_t* bytes, size_t group, U32 fields) {
  constexpr size_t kRuns = 8 / kWidth;
  const size_t run = group / 2;
  addBits(bytes + (run / kRuns * 32) + (group % 2 * 16), fields << (run % kRuns * kWidth));
}

// The values that a group can take: scale * code - minimum, for codes from kLow to kHigh.
template <int kLow, int kHigh>
struct Levels {
  Levels(F32 scale, F32 minimum) : scale(scale), minimum(minimum), inverse(inverseOf(scale)) {}

  [[nodiscard]] F32 codeOf(F32 x) const {
    return simd::nearest(clamped((x + minimum) * inverse, kLow, kHigh));
  }

  F32 scale;
  F32 minimum;
  F32 inverse;
};

// Four consecutive groups of values, one in each lane, so that a search for their scales needs no sums across
// lanes.
template <size_t kLength>
struct FourGroups {
  explicit FourGroups(const float* groups) {
    for (size_t i = 0; i < kLength; ++i) {
      values[i] = F32{groups[i], groups[kLength + i], groups[(2 * kLength) + i], groups[(3 * kLength) + i]};
      least = simd::quickMin(least, values[i]);
      greatest = simd::quickMax(greatest, values[i]);
    }
  }

  template <int kLow, int kHigh>
  [[nodiscard]] F32 squaredError(const Levels<kLow, kHigh>& levels) const {
    F32 total{};
#pragma unroll 2
    for (const F32 x : values) {
      const F32 error = (levels.scale * levels.codeOf(x)) - levels.minimum - x;
      total += error * error;
    }
    return total;
  }

  F32 values[kLength];
  F32 least{};  // These two count 0 among the values.
  F32 greatest{};
};

// For each lane, the scale and minimum with the least error so far.
struct BestFit {
  void offer(F32 newError, F32 newScale, F32 newMinimum) {
    const I32 isBetter = newError < error;
    error = isBetter ? newError : error;
    scale = isBetter ? newScale : scale;
    minimum = isBetter ? newMinimum : minimum;
  }

  F32 error = simd::splat(simd::kInfinity);
  F32 scale{};
  F32 minimum{};
};

template <class Format>
void encodeEach(const float* values, size_t count, std::byte* blocks) {
  for (size_t i = 0; i < count; ++i)
    reinterpret_cast<Format*>(blocks)[i].encode(values + (i * Format::kValues));
}

}  // namespace ht::kernels
