#pragma once

#include <bit>

#include "simd/bytes.h"
#include "simd/half.h"
#include "simd/vec.h"

// Readers feed stored numbers straight into arithmetic, eight at a time, by the cheapest route. A reader
// whose kSplit is set gives the even elements first and the odd ones second, which takes no shuffle.
namespace ht::simd {

struct Float32Reader {
  using Element = float;
  static constexpr bool kSplit = false;
  static constexpr float kScale = 1;

  static Eight read(const float* from) { return loadEight(from); }
  static Eight readPartial(const float* from, size_t count) { return loadEightUpTo(from, count); }
  static constexpr bool misread() { return false; }
};

class BFloat16Reader {
 public:
  using Element = uint16_t;
  static constexpr bool kSplit = true;
  static constexpr float kScale = 1;

  Eight read(const uint16_t* from) const { return decode(load(from)); }
  Eight readPartial(const uint16_t* from, size_t count) const { return decode(loadPartial(from, count)); }
  static constexpr bool misread() { return false; }

 private:
  [[nodiscard]] Eight decode(U16 bits) const {
    return {.first = as<F32>(as<U32>(bits) << 16), .second = as<F32>(as<U32>(bits) & upper_)};
  }

  U32 upper_ = pinned(0xFFFF0000U);
};

// For int8_t and uint8_t.
template <class Byte>
class IntegerReader {
 public:
  using Element = Byte;
  static constexpr bool kSplit = true;
  static constexpr float kScale = 1;

  Eight read(const Byte* from) const {
    I16 values = loadWidened(from);
    asm("" : "+r"(values));  // Knowing them unsigned, LLVM would choose a conversion that x86 lacks.
    return {.first = toFloats(multiplyPairs(values, even_)), .second = toFloats(as<I32>(values) >> 16)};
  }
  static constexpr bool misread() { return false; }

 private:
  I16 even_ = as<I16>(pinned(1));
};

// A float with fewer exponent bits than float32. Codes of kFirstNonFinite or more, without the sign, are
// infinite or NaN.
template <class Code, int kMantissaBits, int kExponentBias, int kNonFinite>
struct SmallFloat {
  using Element = Code;
  static constexpr int kMantissa = kMantissaBits;
  static constexpr int kBias = kExponentBias;
  static constexpr int kFirstNonFinite = kNonFinite;
  static constexpr int kMagnitude = (1 << ((8 * sizeof(Code)) - 1)) - 1;
};

using Float16 = SmallFloat<uint16_t, 10, 15, 0x7C00>;
using Float8E5M2 = SmallFloat<int8_t, 2, 15, 0x7C>;
using Float8E4M3 = SmallFloat<int8_t, 3, 7, 0x7F>;

// Moves the fields into place. The short way leaves it at that, so values come out kScale too small, and
// exactly so, but the format's subnormals are then float32's. The long way makes none, and gives true values,
// though +0 for either zero.
//
// Infinity and NaN come out as finite values beyond the largest, which only watching reveals.
template <class Format, bool kShort, bool kWatches = true>
class SmallFloatReader {
  static constexpr int kShift = 23 - Format::kMantissa;
  static constexpr uint32_t kRebias = 127 - Format::kBias;
  static constexpr uint32_t kSign = 0x80000000;

 public:
  using Element = Format::Element;
  static constexpr bool kSplit = true;
  static constexpr float kScale = kShort ? std::bit_cast<float>((127 + kRebias) << 23) : 1;

  Eight read(const uint16_t* from) { return decode(as<I16>(load(from))); }
  Eight read(const int8_t* from) { return decode(loadWidened(from)); }
  Eight readPartial(const uint16_t* from, size_t count) { return decode(as<I16>(loadPartial(from, count))); }

  // Whether a magnitude with these bits or more has gone by.
  [[nodiscard]] bool reached(int16_t bits) const {
    return any((mostPositive_ >= bits) |
               (mostNegative_ >= static_cast<uint16_t>(~Format::kMagnitude | bits)));
  }
  [[nodiscard]] bool misread() const { return reached(Format::kFirstNonFinite); }

 private:
  Eight decode(I16 codes) {
    if constexpr (kWatches) {
      mostPositive_ = max(mostPositive_, codes);
      mostNegative_ = max(mostNegative_, as<U16>(codes));
      settle(mostPositive_);
      settle(mostNegative_);
    }
    if constexpr (sizeof(Element) == 2) {
      return {.first = valueOf(as<U32>(multiplyPairs(codes, evenShift_))),
              .second = valueOf(as<U32>(as<I32>(codes) >> (16 - kShift)))};
    } else {
      return {.first = valueOf(as<U32>(codes) << kShift), .second = valueOf(as<U32>(codes) << (kShift - 16))};
    }
  }

  // With the exponent's bias mended, a subnormal m f reads as y = m (1 + f) / 2, where m is the smallest
  // normal. So every value is 2y less whichever of y and m is the larger, given y's sign. As integers, the
  // signed maximum raises only negative floats, and the unsigned one only positive ones.
  [[nodiscard]] F32 valueOf(U32 shifted) const {
    if constexpr (kShort) return as<F32>(shifted & fields_);
    const U32 y = (shifted & fields_) + rebias_;
    const U32 larger = max(as<U32>(max(as<I32>(y), as<I32>(negativeNormal_))), positiveNormal_);
    return (as<F32>(y) - as<F32>(larger)) + as<F32>(y);
  }

  I16 evenShift_ = as<I16>(pinned(1 << kShift));
  U32 fields_ = pinned(kSign | (uint32_t{Format::kMagnitude} << kShift));
  U32 rebias_ = pinned(kRebias << 23);
  U32 positiveNormal_ = pinned((kRebias + 1) << 23);
  U32 negativeNormal_ = pinned(kSign | ((kRebias + 1) << 23));
  I16 mostPositive_{};
  U16 mostNegative_{};
};

// The position of the first infinity or NaN from `start` on, or else `count`. Kernels add what they misread.
template <class Format>
[[gnu::noinline]] size_t nextNonFinite(const void* codes, size_t start, size_t count, float& value) {
  const auto* row = static_cast<const Format::Element*>(codes);
  for (SmallFloatReader<Format, true> reader; start + 8 <= count; start += 8) {
    reader.read(row + start);
    if (reader.misread()) break;
  }
#pragma clang loop unroll(disable)
  for (; start < count; ++start) {
    const uint32_t magnitude = row[start] & Format::kMagnitude;
    if (magnitude < Format::kFirstNonFinite) continue;
    const uint32_t sign = (row[start] & ~Format::kMagnitude) != 0 ? 0x80000000 : 0;
    value = as<float>(sign | 0x7F800000 | (magnitude << (23 - Format::kMantissa)));
    break;
  }
  return start;
}

template <bool kWatches>
using BasicFloat16Reader = SmallFloatReader<Float16, true, kWatches>;
using Float16Reader = BasicFloat16Reader<true>;

template <class Reader>
concept Misreads = requires(Reader reader) { reader.reached(0); };

// Where element i lies in a sequence of Eights.
constexpr size_t lanePosition(size_t i, bool split) {
  return split ? (i & ~size_t{7}) | ((i & 1) << 2) | ((i & 7) >> 1) : i;
}

inline Eight splitEvenOdd(Eight x) {
  return {.first = __builtin_shufflevector(x.first, x.second, 0, 2, 4, 6),
          .second = __builtin_shufflevector(x.first, x.second, 1, 3, 5, 7)};
}

inline Eight mergeEvenOdd(Eight x) {
  Eight merged{};
  interleave<float>(x.first, x.second, merged.first, merged.second);
  return merged;
}

}  // namespace ht::simd
