#pragma once

#include "simd/half.h"
#include "simd/vec.h"

// Readers feed stored floats straight into arithmetic, eight at a time, by the cheapest route. A reader whose
// kSplit is set gives the even elements first and the odd ones second, which takes no shuffle.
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

// Moves the fields into place without changing the exponent's bias, so values come out kScale too small, and
// exactly so, subnormals included. Infinity and NaN come out as 65536 or more, which only watching reveals.
template <bool kWatches>
class BasicFloat16Reader {
 public:
  using Element = uint16_t;
  static constexpr bool kSplit = true;
  static constexpr float kScale = 0x1p112F;

  Eight read(const uint16_t* from) { return decode(load(from)); }
  Eight readPartial(const uint16_t* from, size_t count) { return decode(loadPartial(from, count)); }

  // Whether a magnitude with these bits or more has gone by.
  [[nodiscard]] bool reached(int16_t bits) const {
    return any((mostPositive_ >= bits) | (mostNegative_ >= static_cast<uint16_t>(0x8000 | bits)));
  }
  [[nodiscard]] bool misread() const { return reached(0x7C00); }

 private:
  Eight decode(U16 bits) {
    if constexpr (kWatches) {
      mostPositive_ = max(mostPositive_, as<I16>(bits));
      mostNegative_ = max(mostNegative_, bits);
      settle(mostPositive_);
      settle(mostNegative_);
    }
    const I32 even = multiplyPairs(as<I16>(bits), as<I16>(evenShift_));
    return {.first = as<F32>(even & fields_), .second = as<F32>((as<I32>(bits) >> 3) & fields_)};
  }

  I32 evenShift_ = pinned(1 << 13);
  I32 fields_ = pinned(static_cast<int32_t>(0x8FFFE000));
  I16 mostPositive_{};
  U16 mostNegative_{};
};

using Float16Reader = BasicFloat16Reader<true>;

// Calls visit(position, value) for each infinity and NaN, so that a kernel can add what its reader missed.
template <class Element, class Visit>
inline void forEachNonFinite(const Element* row, size_t count, const Visit& visit) {
  if constexpr (sizeof(Element) == 2) {
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < count; ++i) {
      const uint32_t bits = row[i];
      if ((bits & 0x7C00) == 0x7C00)
        visit(i, as<float>((bits >> 15 << 31) | 0x7F800000 | ((bits & 0x3FF) << 13)));
    }
  }
}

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
