#include "kernels/gemv.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "kernels/row_streams.h"
#include "kernels/subnormals.h"
#include "simd/math.h"
#include "simd/readers.h"

namespace ht::kernels {
namespace {

using namespace simd;

template <class Visit>
void withReader(Stored stored, bool isShort, const Visit& visit) {
  const auto either = [&]<class Format>(Format /*format*/) {
    isShort ? visit.template operator()<SmallFloatReader<Format, true>>()
            : visit.template operator()<SmallFloatReader<Format, false>>();
  };
  if (stored == Stored::kFloat32) visit.template operator()<Float32Reader>();
  if (stored == Stored::kBFloat16) visit.template operator()<BFloat16Reader>();
  if (stored == Stored::kFloat16) either(Float16{});
  if (stored == Stored::kFloat8E4M3) either(Float8E4M3{});
  if (stored == Stored::kFloat8E5M2) either(Float8E5M2{});
  if (stored == Stored::kInt8) visit.template operator()<IntegerReader<int8_t>>();
  if (stored == Stored::kUint8) visit.template operator()<IntegerReader<uint8_t>>();
}

float shortScale(Stored stored) {
  return stored == Stored::kFloat8E4M3 ? SmallFloatReader<Float8E4M3, true>::kScale : Float16Reader::kScale;
}

// The short way needs factors that stay finite when they are scaled: below 2^15 for float16.
bool suitsShort(const float* factors, size_t count, Stored stored) {
  if (!readsShort(stored)) return false;
  const F32 limit = splat(0x1p127F / shortScale(stored));
  I32 tooLarge{};
  for (size_t i = 0; i < count; i += 4) tooLarge |= abs(loadUpTo(factors + i, count - i)) >= limit;
  return !any(tooLarge);
}

// Calls visit(position in the query, value) for each infinity and NaN in a row.
template <class Visit>
void forEachMisread(const StoredRows& rows, size_t row, const Visit& visit) {
  const auto scan = [&]<class Format>(Format /*format*/) {
    SmallFloatReader<Format, true>::forEachNonFinite(
        reinterpret_cast<const Format::Element*>(rows.row(row)), rows.length,
        [&](size_t i, float value) { visit(lanePosition(i, true), value); });
  };
  if (rows.stored == Stored::kFloat16) scan(Float16{});
  if (rows.stored == Stored::kFloat8E4M3) scan(Float8E4M3{});
  if (rows.stored == Stored::kFloat8E5M2) scan(Float8E5M2{});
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

// With an infinity or NaN in a row, its result is decided by those alone.
[[gnu::noinline]] void addMisread(const StoredRows& rows, size_t first, size_t spacing,
                                  const PreparedQuery& query, float* results, float* squares) {
  for (size_t row = first; row < rows.count; row += spacing) {
    forEachMisread(rows, row, [&](size_t i, float value) {
      const float difference = value + query.values[i];
      results[row] +=
          query.measure == Measure::kSquaredDistance ? difference * difference : value * query.values[i];
      if (query.measure == Measure::kDotAndSquares) squares[row] += value * value;
    });
  }
}

// As many rows as the registers allow, since they share each load of the query.
template <class Reader, bool kSquares>
constexpr size_t streamsOf() {
  if (!Misreads<Reader>) return kSquares ? 4 : 6;
  return (Reader::kScale != 1 ? 4 : 3) - (kSquares ? 1 : 0);
}

// Sums of squares give a misread float16 away unwatched: it is at least 2^16, and 2^15 from the query's.
template <class Reader, Measure kMeasure>
constexpr bool kSquaresTell = std::is_same_v<Reader, Float16Reader> && kMeasure != Measure::kDot;

template <class Reader, Measure kMeasure>
[[gnu::noinline]] void measureWith(const StoredRows& given, const PreparedQuery& prepared, float* results,
                                   float* squareSums) {
  constexpr bool kScaled = Reader::kScale != 1;
  constexpr bool kSquares = kMeasure == Measure::kDotAndSquares;
  constexpr size_t kCount = streamsOf<Reader, kSquares>();
  using Streams = RowStreams<typename Reader::Element, kCount>;

  const StoredRows rows = given;
  const float* query = prepared.values;
  const size_t whole = rows.length & ~size_t{7};
  const size_t block = 4 * (longestChain(rows.length) & ~size_t{1});  // Each lane is a chain.
  const F32 scale = pinned(Reader::kScale);
  Tail tails[kCount];
  for (size_t turn = 0; turn < Streams::turns(rows); ++turn) {
    Streams streams(rows, turn);
    std::conditional_t<kSquaresTell<Reader, kMeasure>, BasicFloat16Reader<false>, Reader> reader;
    F32 blockSums[8] = {};
    F32 blockSquares[4] = {};
    for (size_t i = 0; i < rows.length;) {
      if (i == whole) streams.padFrom(i, rows.length - i, tails);
      const size_t end = i + (i == whole ? 8 : std::min(block, whole - i));
      F32 sums[kCount] = {};
      F32 squares[kCount] = {};
#pragma clang loop unroll(disable)
      for (; i < end; i += 8) {
        const Eight q = loadEight(query + i);
#pragma unroll
        for (size_t r = 0; r < kCount; ++r) {
          const Eight x = reader.read(streams.at(r, i));
          accumulate<kMeasure, kScaled>(x.first, q.first, scale, sums[r], squares[r]);
          accumulate<kMeasure, kScaled>(x.second, q.second, scale, sums[r], squares[r]);
          settle(sums[r]);
          if constexpr (kSquares) settle(squares[r]);
        }
      }
#pragma unroll
      for (size_t r = 0; r < kCount; ++r) {
        blockSums[r] += sums[r];
        if constexpr (kSquares) blockSquares[r] += squares[r];
      }
    }

    const F32 totals[] = {sumLanesOfEach(blockSums), kCount > 4 ? sumLanesOfEach(blockSums + 4) : F32{}};
    const F32 squareTotals = kSquares ? sumLanesOfEach(blockSquares) : totals[0];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) {
      results[streams.index(r)] = totals[r / 4][r % 4];
      if constexpr (kSquares) squareSums[streams.index(r)] = squareTotals[r];
    }
    if (kSquaresTell<Reader, kMeasure> ? any(squareTotals >= 0x1p30F) : reader.misread()) [[unlikely]] {
      addMisread(given, turn, Streams::turns(rows), prepared, results, squareSums);
    }
  }
}

[[gnu::noinline]] void addMisread(const StoredRows& rows, size_t first, size_t spacing, const float* weights,
                                  float* sums) {
  for (size_t row = first; row < rows.count; row += spacing)
    forEachMisread(rows, row, [&](size_t i, float value) { sums[i] += value * weights[row]; });
}

// The rows are a multiple of kCount.
template <class Reader, size_t kCount>
[[gnu::noinline]] void combineWith(const StoredRows& given, const float* weights, float* sums) {
  using Streams = RowStreams<typename Reader::Element, kCount>;
  const StoredRows rows = given;
  const size_t whole = rows.length & ~size_t{7};
  Tail tails[kCount];
  for (size_t turn = 0; turn < Streams::turns(rows); ++turn) {
    Streams streams(rows, turn);
    F32 weight[kCount];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r)
      weight[r] = splat(weights[streams.index(r)] * Reader::kScale);

    Reader reader;
    for (size_t i = 0; i < rows.length;) {
      if (i == whole) streams.padFrom(i, rows.length - i, tails);
      const size_t end = i == whole ? i + 8 : whole;
#pragma clang loop unroll(disable)
      for (; i < end; i += 8) {
        Eight sum = loadEight(sums + i);
#pragma unroll
        for (size_t r = 0; r < kCount; ++r) {
          const Eight x = reader.read(streams.at(r, i));
          sum = {.first = madd(x.first, weight[r], sum.first), .second = madd(x.second, weight[r], sum.second)};
          settle(sum.first);
          settle(sum.second);
        }
        storeEight(sums + i, sum);
      }
    }
    if (reader.misread()) addMisread(given, turn, Streams::turns(rows), weights, sums);
  }
}

}  // namespace

bool readsShort(Stored stored) {
  return (stored == Stored::kFloat16 || stored == Stored::kFloat8E4M3 || stored == Stored::kFloat8E5M2) &&
         subnormalsAreFree();
}

PreparedQuery prepareQuery(const float* query, size_t length, Stored stored, Measure measure, float* prepared) {
  const bool isShort = suitsShort(query, length, stored);
  float factor = measure == Measure::kSquaredDistance ? -1 : 1;
  if (isShort && measure == Measure::kDot) factor = shortScale(stored);
  for (size_t i = 0; i < length; i += 8) {
    Eight values = loadEightUpTo(query + i, length - i);
    if (stored != Stored::kFloat32) values = splitEvenOdd(values);
    storeEight(prepared + i, {.first = values.first * factor, .second = values.second * factor});
  }
  return {.values = prepared, .measure = measure, .readsShort = isShort};
}

void measureRows(const StoredRows& rows, const PreparedQuery& query, float* results, float* squares) {
  withReader(rows.stored, query.readsShort, [&]<class Reader>() {
    auto* kernel = measureWith<Reader, Measure::kDot>;
    if (query.measure == Measure::kDotAndSquares) kernel = measureWith<Reader, Measure::kDotAndSquares>;
    if (query.measure == Measure::kSquaredDistance) kernel = measureWith<Reader, Measure::kSquaredDistance>;
    kernel(rows, query, results, squares);
  });
}

bool isZeroRow(const StoredRows& rows, size_t row) {
  // No other type has a value whose square underflows.
  if (rows.stored != Stored::kFloat32 && rows.stored != Stored::kBFloat16) return true;
  const bool isFloat32 = rows.stored == Stored::kFloat32;
  const auto* halves = reinterpret_cast<const uint16_t*>(rows.row(row));
  const size_t count = isFloat32 ? 2 * rows.length : rows.length;
  U16 bits{};
  size_t i = 0;
  for (; i + 32 <= count; i += 32)
    bits |= (load(halves + i) | load(halves + i + 8)) | (load(halves + i + 16) | load(halves + i + 24));
  for (; i < count; i += 8) bits |= loadUpTo(halves + i, count - i);
  return !any(as<U32>(bits) & (isFloat32 ? 0x7FFFFFFFU : 0x7FFF7FFFU));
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
  StoredRows most = rows;
  most.count -= rows.count % kRows;
  const StoredRows rest{rows.row(most.count), rows.stored, rows.step, rows.count % kRows, rows.length};
  withReader(rows.stored, suitsShort(weights, rows.count, rows.stored), [&]<class Reader>() {
    combineWith<Reader, kRows>(most, weights, sums);
    combineWith<Reader, 1>(rest, weights + most.count, sums);
  });
  if (rows.stored == Stored::kFloat32) return;
  for (size_t i = 0; i < rows.length; i += 8) storeEight(sums + i, mergeEvenOdd(loadEight(sums + i)));
}

}  // namespace ht::kernels
