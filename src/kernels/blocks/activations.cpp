#include "kernels/blocks/activations.h"

#include <algorithm>

#include "kernels/blocks/dots.h"
#include "simd/math.h"

namespace ht::kernels {
namespace {

// Its steps, times the least scale of a weight, are still normal floats.
constexpr float kLeastGroup = 0x1p-80F;

// Compared as integers, NaN is the largest.
uint32_t largestBits(const float* values, size_t count) {
  I32 largest{};
#pragma nounroll
  for (size_t i = 0; i < count; i += 4)
    largest = simd::max(largest, simd::as<I32>(simd::abs(simd::load(values + i))));
  return __builtin_reduce_max(largest);
}

}  // namespace

template <class Dot>
uint32_t roundActivations(Grouping grouping, const float* values, size_t count, std::byte* to) {
  auto* next = reinterpret_cast<uint32_t*>(to);
  const auto putWords = [&](U32 words) {
    simd::storeBytes(next, words);
    next += 4;
  };
  uint32_t largestOfAll = 0;
  for (const float* end = values + count; values < end; values += grouping.length) {
    const uint32_t bits = largestBits(values, grouping.length);
    largestOfAll = std::max(largestOfAll, bits);
    const float largest = std::max(simd::as<float>(bits), kLeastGroup);
    const float inverse = Dot::kLevels / largest;
    uint32_t* fields = next;
    next += kActivationFields;
    U32 sums{};  // Unsigned, since what is not finite may wrap.
#pragma nounroll
    for (size_t i = 0; i < grouping.length; i += 16) {
      I32 quads[4];
      for (size_t quad = 0; quad < 4; ++quad) {
        quads[quad] = simd::nearestIntegers(simd::load(values + i + (4 * quad)) * inverse);
        sums += simd::as<U32>(quads[quad]);
      }
      if constexpr (Dot::kParts == 1) {
        putWords(simd::narrowToSignedBytes(quads));
      } else {
        putWords(Dot::words(quads[0], quads[1]));
        putWords(Dot::words(quads[2], quads[3]));
      }
    }
    const float step = largest / Dot::kLevels;
    const auto sum = static_cast<int32_t>(__builtin_reduce_add(sums));
    fields[kActivationScale] = simd::as<uint32_t>(step * Dot::kUnit);
    fields[kActivationSum] = simd::as<uint32_t>(-step * static_cast<float>(sum));
    fields[kActivationStart] = Dot::start(-sums * uint32_t{grouping.centre});
  }
  return largestOfAll;
}

template uint32_t roundActivations<SignedPairs>(Grouping, const float*, size_t, std::byte*);
template uint32_t roundActivations<SmallCodes>(Grouping, const float*, size_t, std::byte*);

}  // namespace ht::kernels
