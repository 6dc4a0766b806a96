#pragma once

#include <cstddef>
#include <cstdint>

// Blocks of four rows, woven together by 4-byte words. A vector then holds the same four bytes of each row,
// so each lane sums one row, and one load gives four scales.
namespace ht::kernels {

inline constexpr size_t kWovenRows = 4;

// What lies at offset `at` of a block lies at 4 * at + size * lane of the woven one.
struct Weave {
  static constexpr uint8_t kNone = 255;

  uint8_t bytes;           // Of one block.
  uint8_t halfAt = kNone;  // A float16 that has no other to make a word with.
  uint8_t bitsAt =
      kNone;  // A word with a bit for each of 32 codes. Bit 4 * word + byte moves to 8 * byte + word.
};

void weaveRow(Weave weave, const std::byte* blocks, size_t count, size_t lane, std::byte* woven);
void unweaveRow(Weave weave, const std::byte* woven, size_t count, size_t lane, std::byte* blocks);

}  // namespace ht::kernels
