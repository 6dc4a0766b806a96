// A seed must give the same values in every release, so nothing here may change.
//
// The words come from Philox4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3"). Its key
// is the seed's low and high words, and its counter is [block, 0, 0, 0]. Word w is word w % 4 of block w / 4.
//
// Uniform element i is the top `precision` bits of word i over 2^precision; above 32 bits, of words 2i (high)
// and 2i + 1. Normal elements 2j and 2j + 1 are r cos(t) and r sin(t) in float64, where u and v are the
// 53-bit uniform elements 2j and 2j + 1, r = sqrt(-2 log(1 - u)) and t = 2 pi v.
//
// Integer i of a range is floor(range * f), where the words of block i, first word highest, are the 128 bits
// of the fraction f. A permutation starts empty. Then for each i, its element j moves to place i, and i
// takes place j, where j is integer i of the range i + 1.

#include "kernels/random.h"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace ht::kernels {
namespace {

using Words = std::array<uint32_t, 4>;

Words philox(uint32_t block, uint64_t seed) {
  Words x = {block, 0, 0, 0};
  auto keyLow = static_cast<uint32_t>(seed);
  auto keyHigh = static_cast<uint32_t>(seed >> 32);
#pragma clang loop unroll(disable)
  for (int round = 0; round < 10; ++round, keyLow += 0x9E3779B9, keyHigh += 0xBB67AE85) {
    const uint64_t first = uint64_t{0xD2511F53} * x[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
    x = {static_cast<uint32_t>(second >> 32) ^ x[1] ^ keyLow, static_cast<uint32_t>(second),
         static_cast<uint32_t>(first >> 32) ^ x[3] ^ keyHigh, static_cast<uint32_t>(first)};
  }
  return x;
}

double fraction(uint32_t high, uint32_t low, int precision) {
  const uint64_t bits = (uint64_t{high} << 32) | low;
  return static_cast<double>(static_cast<int64_t>(bits >> (64 - precision) << (53 - precision))) * 0x1p-53;
}

// Long multiplication, from the lowest word up. The range is at most 2^54, so no sum overflows.
uint64_t below(uint64_t range, uint32_t block, uint64_t seed) {
  const Words words = philox(block, seed);
  uint64_t carried = 0;
#pragma clang loop unroll(disable)
  for (size_t i = words.size(); i-- > 0;) {
    const uint64_t low = ((range & UINT32_MAX) * words[i]) + (carried & UINT32_MAX);
    carried = ((range >> 32) * words[i]) + (carried >> 32) + (low >> 32);
  }
  return carried;
}

}  // namespace

void fillUniform(double* out, size_t start, size_t count, uint64_t seed, int precision) {
  const size_t wordsEach = precision > 32 ? 2 : 1;
  Words words{};
  for (size_t i = 0; i < count; ++i) {
    const size_t word = (start + i) * wordsEach;
    if (i == 0 || word % 4 == 0) words = philox(word / 4, seed);
    out[i] = fraction(words[word % 4], words[(word + wordsEach - 1) % 4], precision);
  }
}

void fillNormal(double* out, size_t start, size_t count, uint64_t seed) {
  double radius = 0;
  double angle = 0;
  for (size_t i = 0; i < count; ++i) {
    const bool even = (start + i) % 2 == 0;
    if (i == 0 || even) {
      const Words words = philox((start + i) / 2, seed);
      radius = std::sqrt(-2 * std::log(1 - fraction(words[0], words[1], 53)));
      angle = 2 * std::numbers::pi * fraction(words[2], words[3], 53);
    }
    out[i] = radius * (even ? std::cos(angle) : std::sin(angle));
  }
}

void fillIntegers(int64_t* out, size_t start, size_t count, uint64_t seed, int64_t low, uint64_t range) {
  for (size_t i = 0; i < count; ++i) out[i] = low + static_cast<int64_t>(below(range, start + i, seed));
}

void fillPermutation(uint32_t* out, size_t count, uint64_t seed) {
  for (size_t i = 0; i < count; ++i) {
    out[i] = i;
    std::swap(out[i], out[below(i + 1, i, seed)]);
  }
}

}  // namespace ht::kernels
