#pragma once

#include "simd/vec.h"

// Exact conversion of eight 16-bit floats at a time. Each codec holds its constants, so make one before the
// loop.
namespace ht::simd {

struct Eight {
  F32 first;
  F32 second;
};

inline Eight loadEight(const float* from) { return {.first = load(from), .second = load(from + 4)}; }

inline Eight loadEightUpTo(const float* from, size_t count) {
  return {.first = loadUpTo(from, count), .second = count > 4 ? loadUpTo(from + 4, count - 4) : F32{}};
}

inline void storeEight(float* to, Eight values) {
  store(to, values.first);
  store(to + 4, values.second);
}

inline void storeEightUpTo(float* to, Eight values, size_t count) {
  storeUpTo(to, values.first, count);
  if (count > 4) storeUpTo(to + 4, values.second, count - 4);
}

inline Eight decodeBFloat16(U16 bits) {
  return {.first = as<F32>(joinLow(U16{}, bits)), .second = as<F32>(joinHigh(U16{}, bits))};
}

template <bool kTruncate>
class BFloat16Encoder {
 public:
  U16 operator()(Eight x) const {
    const U16 bits = packSaturating(upperHalf(x.first), upperHalf(x.second));
    const I32 nanFirst = x.first != x.first;     // NOLINT(misc-redundant-expression)
    const I32 nanSecond = x.second != x.second;  // NOLINT(misc-redundant-expression)
    if (!any(nanFirst | nanSecond)) [[likely]] {
      return bits;
    }
    // Rounding or cutting a NaN's payload could leave an infinity or a zero.
    const U16 sign = packSaturating(as<I32>(x.first), as<I32>(x.second)) & 0x8000;
    return packSaturating(nanFirst, nanSecond) != 0 ? sign | 0x7FC0 : bits;
  }

 private:
  // Just under half a step, plus one if the kept part is odd, carries exactly when ties-to-even rounds up.
  [[nodiscard]] I32 upperHalf(F32 x) const {
    U32 bits = as<U32>(x);
    if constexpr (!kTruncate) bits += underHalf_ + ((bits >> 16) & one_);
    return as<I32>(bits) >> 16;
  }

  U32 underHalf_ = pinned(0x7FFFU);
  U32 one_ = pinned(1U);
};

// Neither path multiplies a float32 subnormal, which is slow on x86.
class Float16Decoder {
 public:
  // Zero in the lanes whose exponent is 0 or 31: adding one to it leaves its upper four bits clear.
  [[nodiscard]] U16 ordinaryLanes(U16 bits) const { return (bits + exponentUnit_) & upperExponent_; }

  // For ordinary lanes only: moves the fields into place and adds 112 = 127 - 15 to the exponent.
  [[nodiscard]] Eight decodeOrdinary(U16 bits) const {
    const U16 high = (as<U16>(as<I16>(bits) >> 3) & signAndField_) + rebias_;
    const U16 low = bits << 13;
    return {.first = as<F32>(joinLow(low, high)), .second = as<F32>(joinHigh(low, high))};
  }

  Eight operator()(U16 bits) const {
    return {.first = decodeAny(joinLow(U16{}, bits)), .second = decodeAny(joinHigh(U16{}, bits))};
  }

  // Takes the upper half of each lane.
  // Setting the top three exponent bits turns 31 into 255, and leaves the rest 2^112 too large. A subnormal
  // 2^-14 f then reads as y = 2^-15 (1 + f), so it is 2y - 2^-14, which is below y for subnormals alone.
  [[nodiscard]] F32 decodeAny(U32 upper) const {
    const F32 y = as<F32>(((upper >> 3) & field_) | topExponent_) * shrink_;
    return as<F32>(as<U32>(quickMin(y, (y + y) - smallestNormal_)) | (upper & sign_));
  }

 private:
  U16 exponentUnit_ = pinned<uint16_t>(0x0400);
  U16 upperExponent_ = pinned<uint16_t>(0x7800);
  U16 signAndField_ = pinned<uint16_t>(0x8FFF);
  U16 rebias_ = pinned<uint16_t>(112 << 7);
  U32 field_ = pinned(0x0FFFE000U);
  U32 topExponent_ = pinned(0x70000000U);
  U32 sign_ = pinned(0x80000000U);
  F32 shrink_ = pinned(0x1p-112F);
  F32 smallestNormal_ = pinned(0x1p-14F);
};

// Rounds magnitudes to a float of kMantissa stored bits whose smallest normal is 2^kMinExponent, giving its
// code.
//
// Adding 2^(23 - kMantissa) times the value's own power of two leaves a sum whose last bit is the target's
// last bit, so the hardware rounds it. The sum's low half is the significand and its high half the exponent,
// and one multiply-add of the two joins them, with the leading one as a carry. A NaN gives too large a code.
template <int kMantissa, int kMinExponent>
class MagnitudeRounder {
 public:
  // `overflow` is the first power of two that the target cannot hold.
  explicit MagnitudeRounder(float overflow) : overflow_(pinned(overflow)) {}

  I32 operator()(F32 x) const {
    F32 magnitude = quickMin(as<F32>(as<U32>(x) & magnitudeBits_), overflow_);
    // Moved up, a NaN's payload could outweigh its exponent. Infinity has none, and is as far out of range.
    if constexpr (kExtraBits > 0) magnitude = as<F32>(min(as<I32>(magnitude), exponentBits_));
    const F32 power = as<F32>(max(as<I32>(magnitude) & exponentBits_, smallest_));
    const I32 joined = multiplyPairs(as<I16>(madd(power, lift_, magnitude)), as<I16>(weights_));
    return (joined - bias_) >> kExtraBits;
  }

 private:
  // The exponent starts at bit 7 of its half, so a shorter significand moves up to meet it.
  static constexpr int kExtraBits = kMantissa < 7 ? 7 - kMantissa : 0;
  static constexpr int kExponentBit = kMantissa + kExtraBits;

  U32 magnitudeBits_ = pinned(0x7FFFFFFFU);
  I32 exponentBits_ = pinned(0x7F800000);
  I32 smallest_ = pinned((127 + kMinExponent) << 23);
  F32 lift_ = pinned<float>(1 << (23 - kMantissa));
  I32 weights_ = pinned((1 << (kExponentBit - 7 + 16)) | (1 << kExtraBits));
  I32 bias_ = pinned((127 + kMinExponent + 23 - kMantissa) << kExponentBit);
  F32 overflow_;
};

// kSign is the target's sign bit, and kNaN its NaN, which is also the largest code that it uses.
template <int kMantissa, int kMinExponent, int kOverflowExponent, uint16_t kNaN, uint16_t kSign>
class SmallFloatEncoder {
 public:
  U16 operator()(Eight x) const {
    const U16 magnitude = min(packSaturating(round_(x.first), round_(x.second)), nan_);
    const U16 signs = packSaturating(as<I32>(x.first), as<I32>(x.second));  // Saturation keeps the top bit.
    return magnitude | ((kSign == 0x8000 ? signs : signs >> 8) & sign_);
  }

 private:
  MagnitudeRounder<kMantissa, kMinExponent> round_{1 << kOverflowExponent};
  U16 nan_ = pinned(kNaN);
  U16 sign_ = pinned(kSign);
};

using Float16Encoder = SmallFloatEncoder<10, -14, 16, 0x7E00, 0x8000>;
using Float8E5M2Encoder = SmallFloatEncoder<2, -14, 16, 0x7E, 0x80>;
using Float8E4M3Encoder = SmallFloatEncoder<3, -6, 9, 0x7F, 0x80>;

}  // namespace ht::simd
