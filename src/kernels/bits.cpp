#include "kernels/bits.h"

#include <algorithm>
#include <cstring>

#include "kernels/row_streams.h"
#include "simd/bytes.h"

namespace ht::kernels {
namespace {

// Times this, bit 0 of byte i lands on bit 63 - i, and bit 7 - i of the first byte on bit 7 of byte i. No two
// terms meet, so nothing carries.
constexpr uint64_t kNineBitsApart = 0x8040201008040201;

uint64_t wordAt(const uint8_t* from) {
  uint64_t word = 0;
  std::memcpy(&word, from, sizeof(word));
  return word;
}

constexpr size_t kCount = 4;
constexpr size_t kStep = 16;

bool countStreams(RowStreams& streams, const void* given) {
  using namespace simd;
  const auto* query = static_cast<const uint8_t*>(given);
  const size_t length = streams.length;
  const size_t whole = length & ~(kStep - 1);
  const BitCounter countBits;
  const U8 unseen = U8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} >= static_cast<uint8_t>(whole + kStep - length);
  for (size_t turn = 0; turn < streams.turns; ++turn) {
    const uint8_t* row[kCount];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) row[r] = reinterpret_cast<const uint8_t*>(streams.rows[r][turn]);
    I32 totals{};
    size_t i = 0;
    do {
      // A byte holds the counts of this many steps, and a last one.
      const size_t end = std::min(i + (30 * kStep), whole);
      U8 counts[kCount] = {};
      const auto step = [&](U8 bits, const auto& read) {
#pragma unroll
        for (size_t r = 0; r < kCount; ++r) {
          counts[r] += countBits(read(row[r]) ^ bits);
          settle(counts[r]);
        }
      };
#pragma clang loop unroll(disable)
      do {
        step(load(query + i), [&](const uint8_t* from) { return load(from + i); });
      } while ((i += kStep) < end);
      if (i == whole && i < length)
        step(load(query + i), [&](const uint8_t* from) { return load(from + (length - kStep)) & unseen; });
      totals += sumBytesOfEach(counts);
    } while (i < whole);
    scatter<kCount>(toFloats(totals), streams.results, 0, turn);
  }
  return false;
}

}  // namespace

void packBits(const uint8_t* flags, uint8_t* packed, size_t bytes) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < bytes; ++i) packed[i] = (wordAt(flags + (8 * i)) * kNineBitsApart) >> 56;
}

void unpackBits(const uint8_t* packed, uint8_t* flags, size_t bytes) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < bytes; ++i) {
    const uint64_t eight = ((packed[i] * kNineBitsApart) >> 7) & 0x0101010101010101;
    std::memcpy(flags + (8 * i), &eight, sizeof(eight));
  }
}

void prepareBits(uint8_t* query, size_t length) {
  const size_t whole = length & ~(kStep - 1);
  uint8_t last[kStep] = {};
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = whole; i < length; ++i) last[steppedPosition(i, length, kStep) - whole] = query[i];
  std::memcpy(query + whole, last, kStep);
}

void countDifferingBits(const StoredRows& rows, const uint8_t* query, float* counts) {
  streamRows(rows, {countStreams, kCount, kStep}, query, counts, nullptr);
}

}  // namespace ht::kernels
