#include "kernels/gemv.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "simd/math.h"
#include "simd/readers.h"

namespace ht::kernels {
namespace {

using namespace simd;

template <class Visit>
void withReader(Stored stored, const Visit& visit) {
  if (stored == Stored::kFloat32) visit.template operator()<Float32Reader>();
  if (stored == Stored::kBFloat16) visit.template operator()<BFloat16Reader>();
  if (stored == Stored::kFloat16) visit.template operator()<Float16Reader>();
}

template <class Reader>
const Reader::Element* rowAt(const StoredRows& rows, size_t index) {
  return reinterpret_cast<const Reader::Element*>(offsetBy(rows.data, index * rows.step));
}

// A dot product takes the reader's scale from the query. The squares need each value at its true size.
template <Measure kMeasure, bool kScaled, class V>
void accumulate(V value, V query, V scale, V& result, V& squares) {
  if constexpr (kMeasure == Measure::kSquaredDistance) {
    const V difference = kScaled ? madd(value, scale, query) : value + query;  // The query is negated.
    result = madd(difference, difference, result);
  } else if constexpr (kMeasure == Measure::kDotAndSquares) {
    if constexpr (kScaled) value *= scale;
    result = madd(value, query, result);
    squares = madd(value, value, squares);
  } else {
    result = madd(value, query, result);
  }
}

// With an infinity or NaN in a row of float16, its result is decided by those alone.
template <Measure kMeasure>
[[gnu::noinline]] void addMisread(const StoredRows& rows, size_t first, size_t spacing, const float* query,
                                  float* results, float* squares) {
  for (size_t row = first; row < rows.count; row += spacing) {
    float unused = 0;
    float& square = kMeasure == Measure::kDotAndSquares ? squares[row] : unused;
    forEachNonFinite(rowAt<Float16Reader>(rows, row), rows.length, [&](size_t i, float value) {
      accumulate<kMeasure, false>(value, query[lanePosition(i, true)], 1.0F, results[row], square);
    });
  }
}

// Rows taken together lie far apart, so that each is a stream that runs on in order.
template <class Reader, Measure kMeasure>
[[gnu::noinline]] void measureWith(const StoredRows& rows, const float* query, float* results,
                                   float* squareSums) {
  constexpr bool kScaled = Reader::kScale != 1;
  constexpr bool kSquares = kMeasure == Measure::kDotAndSquares;
  // Rows share each load of the query, and their streams keep the memory system busy. More would spill.
  constexpr size_t kCount = kScaled ? (kSquares ? 3 : 4) : (kSquares ? 4 : 6);

  const size_t length = rows.length;
  const size_t count = rows.count;
  const size_t spacing = (count + kCount - 1) / kCount;
  const size_t block = 4 * (longestChain(length) & ~size_t{1});  // Each lane is a chain.
  const F32 scale = pinned(Reader::kScale);
  for (size_t first = 0; first < spacing; ++first) {
    // A stream that has run out repeats the first.
    const auto index = [&](size_t r) {
      return first + (r * spacing) < count ? first + (r * spacing) : first;
    };
    const typename Reader::Element* row[kCount];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) row[r] = rowAt<Reader>(rows, index(r));

    Reader reader;
    F32 sums[8] = {};
    F32 squares[8] = {};
    const auto step = [&](size_t i, const auto& read) {
      const Eight q = loadEight(query + i);
#pragma unroll
      for (size_t r = 0; r < kCount; ++r) {
        const Eight x = read(row[r] + i);
        accumulate<kMeasure, kScaled>(x.first, q.first, scale, sums[r], squares[r]);
        accumulate<kMeasure, kScaled>(x.second, q.second, scale, sums[r], squares[r]);
        settle(sums[r]);
        if constexpr (kSquares) settle(squares[r]);
      }
    };
    F32 blockSums[8] = {};
    F32 blockSquares[4] = {};
    size_t i = 0;
    do {
      const size_t end = i + std::min(block, length - i);
      for (; i + 8 <= end; i += 8) step(i, [&](const auto* from) { return reader.read(from); });
      if (i < end)
        step(std::exchange(i, end), [&](const auto* from) { return reader.readPartial(from, length % 8); });
#pragma unroll
      for (size_t r = 0; r < kCount; ++r) {
        blockSums[r] += std::exchange(sums[r], F32{});
        if constexpr (kSquares) blockSquares[r] += std::exchange(squares[r], F32{});
      }
    } while (i < length);

    const F32 totals[] = {sumLanesOfEach(blockSums), sumLanesOfEach(blockSums + 4)};
    const F32 squareTotals = kSquares ? sumLanesOfEach(blockSquares) : totals[0];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) {
      results[index(r)] = totals[r / 4][r % 4];
      if constexpr (kSquares) squareSums[index(r)] = squareTotals[r];
    }

    if constexpr (kScaled) {
      // A misread value is at least 2^16, and 2^15 from the query's, so a sum of squares gives it away.
      if (kMeasure == Measure::kDot ? reader.misread() : any(squareTotals >= 0x1p30F)) [[unlikely]] {
        addMisread<kMeasure>(rows, first, spacing, query, results, squareSums);
      }
    }
  }
}

template <class Reader, size_t kCount>
[[gnu::noinline]] void addRows(const StoredRows& rows, size_t first, size_t spacing, const float* weights,
                               float* sums) {
  const size_t length = rows.length;
  const typename Reader::Element* row[kCount];
  F32 weight[kCount];
#pragma unroll
  for (size_t r = 0; r < kCount; ++r) {
    row[r] = rowAt<Reader>(rows, first + (r * spacing));
    weight[r] = splat(weights[first + (r * spacing)] * Reader::kScale);
  }

  Reader reader;
  const auto step = [&](size_t i, const auto& read) {
    Eight sum = loadEight(sums + i);
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) {
      const Eight x = read(row[r] + i);
      sum = {.first = madd(x.first, weight[r], sum.first), .second = madd(x.second, weight[r], sum.second)};
      settle(sum.first);
      settle(sum.second);
    }
    storeEight(sums + i, sum);
  };
  size_t i = 0;
  for (; i + 8 <= length; i += 8) step(i, [&](const auto* from) { return reader.read(from); });
  if (i < length) step(i, [&](const auto* from) { return reader.readPartial(from, length - i); });

  for (size_t r = first; reader.misread() && r < first + (kCount * spacing); r += spacing) {
    forEachNonFinite(rowAt<Reader>(rows, r), length,
                     [&](size_t at, float value) { sums[lanePosition(at, true)] += value * weights[r]; });
  }
}

}  // namespace

bool suitsStored(const float* values, size_t count, Stored stored) {
  if (stored != Stored::kFloat16) return true;
  I32 tooLarge{};
  for (size_t i = 0; i < count; i += 4) tooLarge |= abs(loadUpTo(values + i, count - i)) >= pinned(0x1p15F);
  return !any(tooLarge);
}

void prepareQuery(const float* query, size_t length, Stored stored, Measure measure, float* prepared) {
  float factor = measure == Measure::kSquaredDistance ? -1 : 1;
  if (stored == Stored::kFloat16 && measure == Measure::kDot) factor = Float16Reader::kScale;
  for (size_t i = 0; i < length; i += 8) {
    Eight values = loadEightUpTo(query + i, length - i);
    if (stored != Stored::kFloat32) values = splitEvenOdd(values);
    storeEight(prepared + i, {.first = values.first * factor, .second = values.second * factor});
  }
}

void measureRows(const StoredRows& rows, const float* prepared, Measure measure, float* results,
                 float* squares) {
  withReader(rows.stored, [&]<class Reader>() {
    using Unwatched =
        std::conditional_t<std::is_same_v<Reader, Float16Reader>, BasicFloat16Reader<false>, Reader>;
    auto* kernel = measureWith<Reader, Measure::kDot>;
    if (measure == Measure::kDotAndSquares) kernel = measureWith<Unwatched, Measure::kDotAndSquares>;
    if (measure == Measure::kSquaredDistance) kernel = measureWith<Unwatched, Measure::kSquaredDistance>;
    kernel(rows, prepared, results, squares);
  });
}

WideMeasures measureInFloat64(const double* row, const double* query, size_t count, double scale) {
  F64 dots[2] = {};
  F64 squares[2] = {};
  const F64 scales = splat(scale);
  const auto add = [&](size_t half, F64 value, F64 factor) {
    value *= scales;
    dots[half] = madd(value, factor, dots[half]);
    squares[half] = madd(value, value, squares[half]);
  };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    add(0, load(row + i), load(query + i));
    add(1, load(row + i + 2), load(query + i + 2));
  }
#pragma clang loop unroll(disable)
  for (; i < count; ++i) add(0, F64{row[i]}, F64{query[i]});
  const F64 dot = dots[0] + dots[1];
  const F64 square = squares[0] + squares[1];
  return {.dot = dot[0] + dot[1], .squares = square[0] + square[1]};
}

void combineRows(const StoredRows& rows, const float* weights, float* sums) {
  constexpr size_t kRows = 4;
  std::fill_n(sums, paddedLength(rows.length), 0.0F);
  withReader(rows.stored, [&]<class Reader>() {
    const size_t spacing = rows.count / kRows;
    for (size_t first = 0; first < spacing; ++first)
      addRows<Reader, kRows>(rows, first, spacing, weights, sums);
    for (size_t row = kRows * spacing; row < rows.count; ++row)
      addRows<Reader, 1>(rows, row, 1, weights, sums);
  });
  if (rows.stored == Stored::kFloat32) return;
  for (size_t i = 0; i < rows.length; i += 8) storeEight(sums + i, mergeEvenOdd(loadEight(sums + i)));
}

}  // namespace ht::kernels
