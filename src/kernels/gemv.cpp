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

float shortScale(Stored stored) {
  return stored == Stored::kFloat8E4M3 ? SmallFloatReader<Float8E4M3, true>::kScale : Float16Reader::kScale;
}

// The short way needs factors that stay finite when they are scaled: below 2^15 for float16.
[[gnu::noinline]] bool suitsShort(const float* factors, size_t count, Stored stored) {
  if (!readsShort(stored)) return false;
  const F32 limit = splat(0x1p127F / shortScale(stored));
  I32 tooLarge{};
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; i += 4) tooLarge |= abs(loadUpTo(factors + i, count - i)) >= limit;
  return !any(tooLarge);
}

// Calls visit(row, position, value) for each infinity and NaN.
template <class Visit>
void forEachMisread(const StoredRows& rows, const Visit& visit) {
  auto* next = nextNonFinite<Float16>;
  if (rows.stored == Stored::kFloat8E4M3) next = nextNonFinite<Float8E4M3>;
  if (rows.stored == Stored::kFloat8E5M2) next = nextNonFinite<Float8E5M2>;
  for (size_t row = 0; row < rows.count; ++row) {
    float value = 0;
    for (size_t i = 0; (i = next(rows.row(row), i, rows.length, value)) < rows.length; ++i)
      visit(row, i, value);
  }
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

// With so little work for each value, a sum would wait for its last addition. So each half of a step has one.
template <class Reader, Measure kMeasure>
constexpr bool kSumsHalvesApart = kMeasure == Measure::kDot && (std::is_same_v<Reader, Float32Reader> ||
                                                                std::is_same_v<Reader, BFloat16Reader>);

// As many rows as the registers allow, since they share each load of the query.
template <class Reader, Measure kMeasure>
constexpr size_t streamsOf() {
  constexpr bool kSquares = kMeasure == Measure::kDotAndSquares;
  if (!Misreads<Reader>) return kSquares || kSumsHalvesApart<Reader, kMeasure> ? 4 : 6;
  return (Reader::kScale != 1 ? 4 : 3) - (kSquares ? 1 : 0);
}

// Sums of squares give a misread float16 away unwatched: it is at least 2^16, and 2^15 from the query's.
template <class Reader, Measure kMeasure>
constexpr bool kSquaresTell = std::is_same_v<Reader, Float16Reader> && kMeasure != Measure::kDot;

struct Steps {
  const float* query;
  size_t block;  // Elements whose sums are one chain in each lane.
};

template <class Reader, Measure kMeasure>
bool measureWith(RowStreams& streams, const void* given) {
  using Element = Reader::Element;
  constexpr bool kScaled = Reader::kScale != 1;
  constexpr bool kSquares = kMeasure == Measure::kDotAndSquares;
  constexpr size_t kCount = streamsOf<Reader, kMeasure>();
  constexpr size_t kSums = kSumsHalvesApart<Reader, kMeasure> ? 2 : 1;

  const Steps& steps = *static_cast<const Steps*>(given);
  const float* query = steps.query;
  const size_t length = streams.length;
  const size_t whole = length & ~size_t{7};
  const F32 scale = pinned(Reader::kScale);
  bool misread = false;
  for (size_t turn = 0; turn < streams.turns; ++turn) {
    const Element* row[kCount];
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) row[r] = reinterpret_cast<const Element*>(streams.rows[r][turn]);

    std::conditional_t<kSquaresTell<Reader, kMeasure>, BasicFloat16Reader<false>, Reader> reader;
    F32 blockSums[8] = {};
    F32 blockSquares[4] = {};
    size_t i = 0;
    do {
      size_t end = i + std::min(kSums * steps.block, whole - i);
      if (i == whole) {
        end += 8;
#pragma unroll
        for (size_t r = 0; r < kCount; ++r) row[r] = streams.withLastStep<8>(row[r], r);
      }
      F32 sums[kCount][kSums] = {};
      F32 squares[kCount] = {};
#pragma clang loop unroll(disable)
      do {
        const Eight q = loadEight(query + i);
#pragma unroll
        for (size_t r = 0; r < kCount; ++r) {
          const Eight x = reader.read(offsetBy(row[r], i * sizeof(Element)));
          accumulate<kMeasure, kScaled>(x.first, q.first, scale, sums[r][0], squares[r]);
          accumulate<kMeasure, kScaled>(x.second, q.second, scale, sums[r][kSums - 1], squares[r]);
          for (F32& sum : sums[r]) settle(sum);
          if constexpr (kSquares) settle(squares[r]);
        }
      } while ((i += 8) < end);
#pragma unroll
      for (size_t r = 0; r < kCount; ++r) {
        blockSums[r] += kSums == 1 ? sums[r][0] : sums[r][0] + sums[r][kSums - 1];
        if constexpr (kSquares) blockSquares[r] += squares[r];
      }
    } while (i < length);

    const F32 totals = sumLanesOfEach(blockSums);
    const F32 squareTotals = kSquares ? sumLanesOfEach(blockSquares) : totals;
    scatter<kCount>(totals, streams.results, 0, turn);
    if constexpr (kCount > 4) scatter<kCount>(sumLanesOfEach(blockSums + 4), streams.results, 4, turn);
    if constexpr (kSquares) scatter<kCount>(squareTotals, streams.squares, 0, turn);
    misread |= kSquaresTell<Reader, kMeasure> ? any(squareTotals >= 0x1p30F) : reader.misread();
  }
  return misread;
}

constexpr size_t kAddedRows = 4;

// Adds rows of at least 8 elements to sums that lie as the steps meet them.
template <class Reader>
bool addRows(const std::byte* const* rows, size_t length, const float* weights, float* sums) {
  constexpr size_t kCount = kAddedRows;
  const typename Reader::Element* row[kCount];
  F32 weight[kCount];
#pragma unroll
  for (size_t r = 0; r < kCount; ++r) {
    row[r] = reinterpret_cast<const Reader::Element*>(rows[r]);
    weight[r] = splat(weights[r] * Reader::kScale);
  }
  Reader reader;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < length; i += 8) {
    const size_t start = std::min(i, length - 8);
    Eight sum = loadEight(sums + i);
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) {
      const Eight x = reader.read(row[r] + start);
      sum = {.first = madd(x.first, weight[r], sum.first), .second = madd(x.second, weight[r], sum.second)};
      settle(sum.first);
      settle(sum.second);
    }
    storeEight(sums + i, sum);
  }
  return reader.misread();
}

struct ReaderKernels {
  StreamKernel measure[3];  // For each Measure.
  decltype(&addRows<Float32Reader>) addRows;
};

template <class Reader, Measure kMeasure>
constexpr StreamKernel kMeasurer{measureWith<Reader, kMeasure>, streamsOf<Reader, kMeasure>(), 8};

template <class Reader>
constexpr ReaderKernels kKernelsOf{
    .measure = {kMeasurer<Reader, Measure::kDot>, kMeasurer<Reader, Measure::kDotAndSquares>,
                kMeasurer<Reader, Measure::kSquaredDistance>},
    .addRows = addRows<Reader>};

template <class Format>
const ReaderKernels& kernelsFor(bool isShort) {
  return isShort ? kKernelsOf<SmallFloatReader<Format, true>> : kKernelsOf<SmallFloatReader<Format, false>>;
}

[[gnu::noinline]] const ReaderKernels& kernelsFor(Stored stored, bool isShort) {
  if (stored == Stored::kFloat32) return kKernelsOf<Float32Reader>;
  if (stored == Stored::kBFloat16) return kKernelsOf<BFloat16Reader>;
  if (stored == Stored::kFloat16) return kernelsFor<Float16>(isShort);
  if (stored == Stored::kFloat8E4M3) return kernelsFor<Float8E4M3>(isShort);
  if (stored == Stored::kFloat8E5M2) return kernelsFor<Float8E5M2>(isShort);
  return stored == Stored::kInt8 ? kKernelsOf<IntegerReader<int8_t>> : kKernelsOf<IntegerReader<uint8_t>>;
}

}  // namespace

bool readsShort(Stored stored) {
  return (stored == Stored::kFloat16 || stored == Stored::kFloat8E4M3 || stored == Stored::kFloat8E5M2) &&
         subnormalsAreFree();
}

PreparedQuery prepareQuery(const float* query, size_t length, Stored stored, Measure measure,
                           float* prepared) {
  const bool isShort = suitsShort(query, length, stored);
  float factor = measure == Measure::kSquaredDistance ? -1 : 1;
  if (isShort && measure == Measure::kDot) factor = shortScale(stored);
  const size_t whole = length & ~size_t{7};
  float last[8] = {};
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = whole; i < length; ++i) last[steppedPosition(i, length, 8) - whole] = query[i];
  for (size_t i = 0; i < paddedLength(length); i += 8) {
    Eight values = loadEight(i < whole ? query + i : last);
    if (stored != Stored::kFloat32) values = splitEvenOdd(values);
    storeEight(prepared + i, {.first = values.first * factor, .second = values.second * factor});
  }
  return {.values = prepared, .measure = measure, .readsShort = isShort};
}

void measureRows(const StoredRows& rows, const PreparedQuery& query, float* results, float* squares) {
  const Measure measure = query.measure;
  if (measure != Measure::kDotAndSquares) squares = nullptr;
  const StreamKernel& kernel =
      kernelsFor(rows.stored, query.readsShort).measure[static_cast<size_t>(measure)];
  const Steps steps{.query = query.values, .block = 4 * (longestChain(rows.length) & ~size_t{1})};
  if (!streamRows(rows, kernel, &steps, results, squares)) return;
  // With an infinity or NaN in a row, its result is decided by those alone.
  forEachMisread(rows, [&](size_t row, size_t i, float value) {
    const float factor = query.values[lanePosition(steppedPosition(i, rows.length, 8), true)];
    results[row] +=
        measure == Measure::kSquaredDistance ? (value + factor) * (value + factor) : value * factor;
    if (squares != nullptr) squares[row] += value * value;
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
  static constinit std::byte zeros[kLongestCombinedRow * sizeof(float)];
  const size_t length = rows.length;
  const auto add = kernelsFor(rows.stored, suitsShort(weights, rows.count, rows.stored)).addRows;
  std::fill_n(sums, paddedLength(length), 0.0F);
  bool misread = false;
  const size_t turns = (rows.count + kAddedRows - 1) / kAddedRows;
  for (size_t turn = 0; turn < turns; ++turn) {
    const std::byte* row[kAddedRows];
    float weight[kAddedRows];
    PaddedRow padded[kAddedRows];
#pragma clang loop unroll(disable)
    for (size_t r = 0, i = turn; r < kAddedRows; ++r, i += turns) {
      row[r] = i < rows.count ? rows.row(i) : zeros;
      weight[r] = i < rows.count ? weights[i] : 0;
      if (length < 8) row[r] = padRow(row[r], length * sizeOf(rows.stored), padded[r]);
    }
    misread |= add(row, std::max<size_t>(length, 8), weight, sums);
  }
  for (size_t i = 0; rows.stored != Stored::kFloat32 && i < length; i += 8)
    storeEight(sums + i, mergeEvenOdd(loadEight(sums + i)));
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = length & ~size_t{7}; i < length; ++i) sums[i] = sums[steppedPosition(i, length, 8)];
  if (misread)
    forEachMisread(rows, [&](size_t row, size_t i, float value) { sums[i] += value * weights[row]; });
}

}  // namespace ht::kernels
