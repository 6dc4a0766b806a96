#include "kernels/byte_rows.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/row_streams.h"
#include "simd/bytes.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kCount = 4;
constexpr size_t kStep = 16;

struct Query {
  const int16_t* rounded;
  float unit;
};

template <class Element, bool kSquares>
bool measureAs(RowStreams& streams, const void* given) {
  const auto [query, unit] = *static_cast<const Query*>(given);
  const size_t length = streams.length;
  const size_t whole = length & ~(kStep - 1);
  for (size_t turn = 0; turn < streams.turns; ++turn) {
    const Element* row[kCount];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) row[r] = reinterpret_cast<const Element*>(streams.rows[r][turn]);
    I32 sums[kCount] = {};
    I32 squares[kCount] = {};
    const auto step = [&](const int16_t* factors, size_t start, const auto& unseen) {
      const I16 first = load(factors);
      const I16 second = load(factors + 8);
#pragma unroll
      for (size_t r = 0; r < kCount; ++r) {
        const I16 x = loadWidened(row[r] + start);
        const I16 y = loadWidened(row[r] + start + 8);
        sums[r] += multiplyPairs(x, first) + multiplyPairs(y, second);
        settle(sums[r]);
        if constexpr (kSquares) {
          squares[r] += multiplyPairs(x, unseen(x, 0)) + multiplyPairs(y, unseen(y, 8));
          settle(squares[r]);
        }
      }
    };
    size_t i = 0;
#pragma clang loop unroll(disable)
    do {
      step(query + i, i, [](I16 values, int /*offset*/) { return values; });
    } while ((i += kStep) < whole);
    if (whole < length) {
      step(query + whole, length - kStep, [&](I16 values, int offset) -> I16 {
        return I16{0, 1, 2, 3, 4, 5, 6, 7} >= splat<int16_t>(whole + kStep - length - offset) ? values : 0;
      });
    }
    scatter<kCount>(toFloats(sumLanesOfEach(sums)) * unit, streams.results, 0, turn);
    if constexpr (kSquares) scatter<kCount>(toFloats(sumLanesOfEach(squares)), streams.squares, 0, turn);
  }
  return false;
}

}  // namespace

RoundedQuery roundQuery(const float* query, size_t length, int16_t* rounded) {
  std::fill_n(rounded, paddedByteLength(length), 0);
  double largest = 0;
  double total = 0;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < length; ++i) {
    largest = std::max<double>(largest, std::abs(query[i]));
    total += std::abs(query[i]);
  }
  // Magnitudes that add up to 2^23 and a half each for rounding, times 255, stay below 2^31.
  const auto unit = static_cast<float>(std::max(largest / 32766, total * 0x1p-23));
  if (!std::isfinite(total) || unit < FLT_MIN) return {.unit = 0, .relativeError = NAN};

  double squares = 0;
  double errors = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < length; ++i) {
    const double value = double{query[i]} / unit;
    const double nearest = std::nearbyint(value);
    rounded[steppedPosition(i, length, kStep)] = static_cast<int16_t>(nearest);
    squares += value * value;
    errors += (value - nearest) * (value - nearest);
  }
  return {.unit = unit, .relativeError = static_cast<float>(std::sqrt(errors / squares))};
}

void measureByteRows(const StoredRows& rows, const int16_t* query, float unit, float* dots, float* squares) {
  auto* kernel = squares != nullptr ? measureAs<int8_t, true> : measureAs<int8_t, false>;
  if (rows.stored == Stored::kUint8)
    kernel = squares != nullptr ? measureAs<uint8_t, true> : measureAs<uint8_t, false>;
  const Query given{query, unit};
  streamRows(rows, {kernel, kCount, kStep}, &given, dots, squares);
}

}  // namespace ht::kernels
