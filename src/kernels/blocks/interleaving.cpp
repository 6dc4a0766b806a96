#include "kernels/blocks/interleaving.h"

#include <cstring>

namespace ht::kernels {
namespace {

// Exchanges the bits under `mask` with those `distance` places above.
uint32_t exchanged(uint32_t bits, uint32_t mask, int distance) {
  const uint32_t differing = (bits ^ (bits >> distance)) & mask;
  return bits ^ differing ^ (differing << distance);
}

// Moving bit 4 * word + byte to 8 * byte + word rotates the five binary digits of its position by two. Each
// step exchanges two digits: 0 with 1, 0 with 2, 1 with 3, 2 with 4.
struct Exchange {
  uint32_t mask;
  int distance;
};
constexpr Exchange kExchanges[] = {{0x22222222, 1}, {0x0A0A0A0A, 3}, {0x00CC00CC, 6}, {0x0000F0F0, 12}};

void moveBits(std::byte* word, bool back) {
  uint32_t bits = 0;
  std::memcpy(&bits, word, 4);
  for (size_t i = 0; i < 4; ++i) {
    const auto [mask, distance] = kExchanges[back ? 3 - i : i];
    bits = exchanged(bits, mask, distance);
  }
  std::memcpy(word, &bits, 4);
}

// Calls move(offset in the block, offset in the woven block, size) for each part.
template <class Move>
void forEachPart(const Weave& weave, size_t lane, const Move& move) {
  if (weave.halfAt != Weave::kNone) move(weave.halfAt, (kWovenRows * weave.halfAt) + (2 * lane), 2);
  // The half is at one end.
  for (size_t at = weave.halfAt == 0 ? 2 : 0; at + 4 <= weave.bytes; at += 4)
    move(at, (kWovenRows * at) + (4 * lane), 4);
}

}  // namespace

void weaveRow(Weave weave, const std::byte* blocks, size_t count, size_t lane, std::byte* woven) {
  for (; count > 0; --count, blocks += weave.bytes, woven += kWovenRows * weave.bytes) {
    forEachPart(weave, lane,
                [&](size_t from, size_t to, size_t size) { std::memcpy(woven + to, blocks + from, size); });
    if (weave.bitsAt != Weave::kNone) moveBits(woven + (kWovenRows * weave.bitsAt) + (4 * lane), false);
  }
}

void unweaveRow(Weave weave, const std::byte* woven, size_t count, size_t lane, std::byte* blocks) {
  for (; count > 0; --count, blocks += weave.bytes, woven += kWovenRows * weave.bytes) {
    forEachPart(weave, lane,
                [&](size_t to, size_t from, size_t size) { std::memcpy(blocks + to, woven + from, size); });
    if (weave.bitsAt != Weave::kNone) moveBits(blocks + weave.bitsAt, true);
  }
}

}  // namespace ht::kernels
