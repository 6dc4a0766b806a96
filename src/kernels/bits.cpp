#include "kernels/bits.h"

#include <bit>
#include <cstring>

namespace ht::kernels {
namespace {

// Times this, bit 0 of byte i lands on bit 63 - i, and bit 7 - i of the first byte on bit 7 of byte i. No two
// terms meet, so nothing carries.
constexpr uint64_t kNineBitsApart = 0x8040201008040201;

template <class Word>
Word wordAt(const void* from, size_t offset) {
  Word word;
  std::memcpy(&word, static_cast<const std::byte*>(from) + offset, sizeof(word));
  return word;
}

}  // namespace

void packBits(const uint8_t* flags, uint8_t* packed, size_t bytes) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < bytes; ++i) packed[i] = (wordAt<uint64_t>(flags, 8 * i) * kNineBitsApart) >> 56;
}

void unpackBits(const uint8_t* packed, uint8_t* flags, size_t bytes) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < bytes; ++i) {
    const uint64_t eight = ((packed[i] * kNineBitsApart) >> 7) & 0x0101010101010101;
    std::memcpy(flags + (8 * i), &eight, sizeof(eight));
  }
}

// x86 counts the bits of a word in one instruction, and those of a vector in about eight.
void countDifferingBits(const StoredRows& rows, const std::byte* query, float* counts) {
  const StoredRows own = rows;
  for (size_t i = 0; i < own.count; ++i) {
    const std::byte* row = own.row(i);
    uint64_t count = 0;
    size_t done = 0;
    const auto add = [&]<class Word>(Word /*type*/, size_t words) {
#pragma unroll
      for (size_t word = 0; word < words; ++word, done += sizeof(Word))
        count += std::popcount<Word>(wordAt<Word>(row, done) ^ wordAt<Word>(query, done));
    };
#pragma clang loop unroll(disable) vectorize(disable)
    while (done + 32 <= own.length) add(uint64_t{}, 4);
    if ((own.length & 16) != 0) add(uint64_t{}, 2);
    if (done < own.length) {
      if ((own.length & 8) != 0) add(uint64_t{}, 1);
      if ((own.length & 4) != 0) add(uint32_t{}, 1);
      if ((own.length & 2) != 0) add(uint16_t{}, 1);
      if ((own.length & 1) != 0) add(uint8_t{}, 1);
    }
    counts[i] = static_cast<float>(static_cast<int32_t>(count));
  }
}

}  // namespace ht::kernels
