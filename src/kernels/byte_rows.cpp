#include "kernels/byte_rows.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/row_streams.h"
#include "simd/bytes.h"

namespace ht::kernels {
namespace {

using namespace simd;

// Lane i is the sum of the lanes of sums[i].
F32 totalsOf(const I32* sums) {
  const auto fold = [](I32 a, I32 b) {
    I32 first;
    I32 second;
    interleave<int32_t>(a, b, first, second);
    return first + second;
  };
  return toFloats(fold(fold(sums[0], sums[2]), fold(sums[1], sums[3])));
}

template <class Element, bool kSquares>
[[gnu::noinline]] void measureAs(const StoredRows& given, const int16_t* query, float unit, float* dots,
                                 float* squareSums) {
  constexpr size_t kCount = 4;
  using Streams = RowStreams<Element, kCount>;
  const StoredRows rows = given;
  Tail tails[kCount];
  for (size_t turn = 0; turn < Streams::turns(rows); ++turn) {
    Streams streams(rows, turn);
    I32 sums[kCount] = {};
    I32 squares[kCount] = {};
    for (size_t i = 0, end = rows.length & ~size_t{15}; i < rows.length; end += 16) {
      if (i == (rows.length & ~size_t{15})) {
        streams.padFrom(i, rows.length - i, tails);
        end = i + 16;
      }
#pragma clang loop unroll(disable)
      for (; i < end; i += 16) {
        const I16 first = load(query + i);
        const I16 second = load(query + i + 8);
#pragma unroll
        for (size_t r = 0; r < kCount; ++r) {
          const I16 x = loadWidened(streams.at(r, i));
          const I16 y = loadWidened(streams.at(r, i) + 8);
          sums[r] += multiplyPairs(x, first) + multiplyPairs(y, second);
          settle(sums[r]);
          if constexpr (kSquares) {
            squares[r] += multiplyPairs(x, x) + multiplyPairs(y, y);
            settle(squares[r]);
          }
        }
      }
    }
    const F32 totals = totalsOf(sums) * unit;
    const F32 squareTotals = kSquares ? totalsOf(squares) : totals;
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) {
      dots[streams.index(r)] = totals[r];
      if constexpr (kSquares) squareSums[streams.index(r)] = squareTotals[r];
    }
  }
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
    rounded[i] = static_cast<int16_t>(nearest);
    squares += value * value;
    errors += (value - nearest) * (value - nearest);
  }
  return {.unit = unit, .relativeError = static_cast<float>(std::sqrt(errors / squares))};
}

void measureByteRows(const StoredRows& rows, const int16_t* query, float unit, float* dots, float* squares) {
  auto* kernel = squares != nullptr ? measureAs<int8_t, true> : measureAs<int8_t, false>;
  if (rows.stored == Stored::kUint8)
    kernel = squares != nullptr ? measureAs<uint8_t, true> : measureAs<uint8_t, false>;
  kernel(rows, query, unit, dots, squares);
}

}  // namespace ht::kernels
