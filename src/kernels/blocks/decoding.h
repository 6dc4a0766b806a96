#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/blocks/codec.h"
#include "simd/codes.h"
#include "simd/half.h"

// What the formats' decoders share. A format is a struct of its block's bytes, with kValues and decode().
namespace ht::kernels {

using simd::bitsOfBytes;
using simd::F32;
using simd::I32;
using simd::loadBytes;
using simd::subtractFromBytes;
using simd::U32;

// A float16 at any address.
struct Half {
  uint8_t bytes[2];

  static Half nearestTo(float value) {
    return simd::as<Half>(simd::Float16Encoder()({.first = F32{value}, .second = {}})[0]);
  }

  [[nodiscard]] float value() const {
    return simd::Float16Decoder().decodeAny(U32{simd::as<uint16_t>(*this)} << 16)[0];
  }
};

// Sixteen values from signed bytes. Every format rounds as this does: scale * code, and then less `minimum`.
inline void expand(U32 codes, float scale, float minimum, float* values) {
  I32 wide[4];
  simd::widenSignedBytes(codes, wide);
  for (size_t i = 0; i < 4; ++i) simd::store(values + (4 * i), (simd::toFloats(wide[i]) * scale) - minimum);
}

// Sixteen bytes hold 32 codes: the low nibbles are the first sixteen, and the high ones the rest.
inline U32 nibbles(const uint8_t* bytes, size_t half) { return bitsOfBytes(loadBytes(bytes), 4 * half, 4); }

// Sixteen of a block's 256 fields of kWidth bits. Each 32 bytes hold runs of 32 fields, from their low bits
// up.
template <uint32_t kWidth>
U32 fieldsOfGroup(const uint8_t* bytes, size_t group) {
  constexpr size_t kRuns = 8 / kWidth;
  const size_t run = group / 2;
  return bitsOfBytes(loadBytes(bytes + (run / kRuns * 32) + (group % 2 * 16)), run % kRuns * kWidth, kWidth);
}

// Bit i of two bytes, as bit 4 of byte i.
inline U32 fifthBits(const uint8_t* bytes) {
  const U32 repeated = U32{bytes[0], bytes[0], bytes[1], bytes[1]} * simd::inEachByte(1);
  const U32 own = repeated & U32{0x08040201, 0x80402010, 0x08040201, 0x80402010};
  return simd::as<U32>(simd::as<simd::Vec<uint8_t>>(own) != 0) & simd::inEachByte(16);
}

template <class Format>
void decodeEach(const std::byte* blocks, size_t count, float* values) {
  for (size_t i = 0; i < count; ++i)
    reinterpret_cast<const Format*>(blocks)[i].decode(values + (i * Format::kValues));
}

}  // namespace ht::kernels
