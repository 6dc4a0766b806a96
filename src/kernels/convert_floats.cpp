// The 16-bit and 8-bit floats, to and from float32.

#include <algorithm>
#include <cmath>

#include "kernels/convert.h"
#include "simd/half.h"

namespace ht::kernels {
namespace {

using namespace simd;

void widenBFloat16(const void* from, void* to, size_t count) {
  const auto* bits = static_cast<const uint16_t*>(from);
  auto* out = static_cast<float*>(to);
  for (; count >= 16; count -= 16, bits += 16, out += 16) {
    storeEight(out, decodeBFloat16(load(bits)));
    storeEight(out + 8, decodeBFloat16(load(bits + 8)));
  }
  for (size_t i = 0; i < count; i += 8)
    storeEightUpTo(out + i, decodeBFloat16(loadUpTo(bits + i, count - i)), count - i);
}

void widenFloat16(const void* from, void* to, size_t count) {
  const auto* bits = static_cast<const uint16_t*>(from);
  auto* out = static_cast<float*>(to);
  const Float16Decoder decode;
  for (; count >= 16; count -= 16, bits += 16, out += 16) {
    const U16 a = load(bits);
    const U16 b = load(bits + 8);
    if (noneZero(min(decode.ordinaryLanes(a), decode.ordinaryLanes(b)))) [[likely]] {
      storeEight(out, decode.decodeOrdinary(a));
      storeEight(out + 8, decode.decodeOrdinary(b));
    } else {
      storeEight(out, decode(a));
      storeEight(out + 8, decode(b));
    }
  }
  for (size_t i = 0; i < count; i += 8)
    storeEightUpTo(out + i, decode(loadUpTo(bits + i, count - i)), count - i);
}

template <class Encoder>
void narrowTo16(const void* from, void* to, size_t count) {
  const auto* values = static_cast<const float*>(from);
  auto* out = static_cast<uint16_t*>(to);
  const Encoder encode;
  for (; count >= 16; count -= 16, values += 16, out += 16) {
    store(out, encode(loadEight(values)));
    store(out + 8, encode(loadEight(values + 8)));
  }
  for (size_t i = 0; i < count; i += 8)
    storeUpTo(out + i, encode(loadEightUpTo(values + i, count - i)), count - i);
}

template <class Encoder>
void narrowTo8(const void* from, void* to, size_t count) {
  const auto* values = static_cast<const float*>(from);
  auto* out = static_cast<uint8_t*>(to);
  const Encoder encode;
  for (size_t i = 0; i < count; i += 8) {
    const U16 codes = encode(loadEightUpTo(values + i, count - i));
    for (size_t lane = 0; lane < std::min<size_t>(8, count - i); ++lane) out[i + lane] = codes[lane];
  }
}

// Both 8-bit floats widen by way of float16 bits, whose value is kScale too small.
template <uint16_t (*kToFloat16)(uint8_t), int kScale>
void widen8(const void* from, void* to, size_t count) {
  const auto* codes = static_cast<const uint8_t*>(from);
  auto* out = static_cast<float*>(to);
  uint16_t bits[256];
  for (size_t start = 0; start < count; start += std::size(bits)) {
    const size_t length = std::min(std::size(bits), count - start);
    std::transform(codes + start, codes + start + length, bits, kToFloat16);
    widenFloat16(bits, out + start, length);
    if constexpr (kScale != 1) std::for_each_n(out + start, length, [](float& value) { value *= kScale; });
  }
}

uint16_t e5m2ToFloat16(uint8_t code) { return code << 8; }

// One exponent bit fewer, with a bias of 7 against 15.
uint16_t e4m3ToFloat16(uint8_t code) {
  const uint16_t magnitude = code & 0x7F;
  return ((code & 0x80) << 8) | (magnitude == 0x7F ? 0x7E00 : magnitude << 7);
}

}  // namespace

template <>
Codec codecFor<"float16">() {
  return {.widen = widenFloat16, .narrow = narrowTo16<Float16Encoder>};
}
template <>
Codec codecFor<"bfloat16">() {
  return {.widen = widenBFloat16, .narrow = narrowTo16<BFloat16Encoder<false>>};
}
template <>
Codec codecFor<"float8_e4m3fn">() {
  return {.widen = widen8<e4m3ToFloat16, 256>, .narrow = narrowTo8<Float8E4M3Encoder>};
}
template <>
Codec codecFor<"float8_e5m2">() {
  return {.widen = widen8<e5m2ToFloat16, 1>, .narrow = narrowTo8<Float8E5M2Encoder>};
}

void truncateToBFloat16(const void* from, void* to, size_t count) {
  narrowTo16<BFloat16Encoder<true>>(from, to, count);
}

}  // namespace ht::kernels
