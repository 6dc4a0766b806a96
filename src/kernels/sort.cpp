#include "kernels/sort.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/kernel.h"
#include "kernels/ranking.h"

namespace ht::kernels {
namespace {

constexpr size_t kDigitValues = 256;

// Up to this many elements for each of their bytes, comparing them is quicker than setting up the tallies.
constexpr size_t kComparedPerByte = 8;

template <class T>
T& at(Line line, size_t i) {
  return *reinterpret_cast<T*>(offsetBy(line.data, i * line.step));
}

// An unsigned number that orders as the element does. Both zeros have the same.
template <class Bits>
Bits keyOf(Bits bits, const Order& order) {
  const auto sign = static_cast<Bits>(order.sign);
  const Bits magnitude = bits & ~sign;
  const Bits key = ((bits & sign) != 0 ? sign - magnitude : sign + magnitude) ^ static_cast<Bits>(order.flip);
  const Bits beyond = order.beyondFirst ? 0 : -1;
  return magnitude > static_cast<Bits>(order.largest) ? beyond : key;
}

template <class Bits>
size_t digitOf(Bits key, size_t digit) {
  return static_cast<size_t>(key >> (8 * digit)) % kDigitValues;
}

// Moves each item to the next place for its digit. With kPositions the items are positions in `values`, and a
// null `from` stands for 0, 1, 2 and so on.
template <class Bits, bool kPositions>
[[gnu::noinline]] void deal(Line values, Line from, Line to, size_t count, Order order, size_t digit,
                            uint32_t* places) {
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    if constexpr (kPositions) {
      const uint32_t position = from.data != nullptr ? at<uint32_t>(from, i) : i;
      at<uint32_t>(to, places[digitOf(keyOf(at<Bits>(values, position), order), digit)]++) = position;
    } else {
      const Bits bits = at<Bits>(from, i);
      at<Bits>(to, places[digitOf(keyOf(bits, order), digit)]++) = bits;
    }
  }
}

template <class Bits>
void sortFew(Line from, Line to, size_t count, const Order& order, bool positions) {
  Candidate ranked[kComparedPerByte * sizeof(Bits)];
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) ranked[i] = {.key = keyOf(at<Bits>(from, i), order), .index = i};
  sortCandidates(ranked, count);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) {
    if (positions) {
      at<uint32_t>(to, i) = ranked[i].index;
    } else {
      at<Bits>(to, i) = at<Bits>(from, ranked[i].index);
    }
  }
}

template <class Bits>
void sortAs(Line values, Line to, size_t count, const Order order, std::byte* spare, bool positions) {
  constexpr size_t kDigits = sizeof(Bits);
  if (count <= kComparedPerByte * kDigits) return sortFew<Bits>(values, to, count, order, positions);

  uint32_t tallies[kDigits][kDigitValues] = {};
  const Bits first = keyOf(at<Bits>(values, 0), order);
  // A digit that all keys share needs no pass. The lowest gets one anyway, so that the result is written.
  Bits varying = 1;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    const Bits key = keyOf(at<Bits>(values, i), order);
    varying |= key ^ first;
#pragma unroll
    for (size_t digit = 0; digit < kDigits; ++digit) ++tallies[digit][digitOf(key, digit)];
  }

  // The passes write to the two by turns, and the last must write to `to`.
  Line other{.data = spare, .step = positions ? sizeof(uint32_t) : sizeof(Bits)};
#pragma clang loop unroll(disable)
  for (size_t digit = 1; digit < kDigits; ++digit) {
    if (digitOf(varying, digit) != 0) std::swap(to, other);
  }
  Line from = positions ? Line{} : values;
#pragma clang loop unroll(disable)
  for (size_t digit = 0; digit < kDigits; ++digit) {
    if (digitOf(varying, digit) == 0) continue;
    uint32_t* places = tallies[digit];
    std::exclusive_scan(places, places + kDigitValues, places, 0U);
    (positions ? deal<Bits, true> : deal<Bits, false>)(values, from, to, count, order, digit, places);
    from = to;
    std::swap(to, other);
  }
}

void sort(Line from, Line to, size_t count, const Order& order, std::byte* spare, bool positions) {
  auto* kernel = order.bytes == 8 ? sortAs<uint64_t> : sortAs<uint32_t>;
  if (order.bytes < 4) kernel = order.bytes == 2 ? sortAs<uint16_t> : sortAs<uint8_t>;
  kernel(from, to, count, order, spare, positions);
}

}  // namespace

void sortValues(Line from, Line to, size_t count, const Order& order, std::byte* spare) {
  sort(from, to, count, order, spare, false);
}

void sortPositions(Line from, Line to, size_t count, const Order& order, std::byte* spare) {
  sort(from, to, count, order, spare, true);
}

}  // namespace ht::kernels
