#include "kernels/resample.h"

#include <algorithm>

#include "kernels/kernel.h"
#include "simd/bytes.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

template <class T>
[[gnu::always_inline]] void blend(const T* from, size_t step, const T* weights, size_t count, size_t chain,
                                  T* to) {
  constexpr size_t kVectors = kBlendBytes / 16;
  Vec<T> totals[kVectors] = {};
  do {
    const T* end = weights + std::min(chain, count);
    count -= end - weights;
    Vec<T> sums[kVectors] = {};
#pragma clang loop unroll(disable)
    do {
      const Vec<T> weight = splat(*weights);
#pragma unroll
      for (size_t v = 0; v < kVectors; ++v) sums[v] = madd(weight, load(from + (v * kLanes<T>)), sums[v]);
      from = offsetBy(from, step);
    } while (++weights != end);
#pragma unroll
    for (size_t v = 0; v < kVectors; ++v) totals[v] += sums[v];
  } while (count > 0);
#pragma unroll
  for (size_t v = 0; v < kVectors; ++v) store(to + (v * kLanes<T>), totals[v]);
}

template <class T>
void blendDown(const std::byte* rows, size_t rowStep, const std::byte* weights, size_t count, std::byte* to,
               size_t bytes) {
  const size_t chain = longestChain(count);
  for (size_t done = 0; done < bytes; done += kBlendBytes) {
    const size_t at = std::min(done, bytes - kBlendBytes);
    blend(reinterpret_cast<const T*>(rows + at), rowStep, reinterpret_cast<const T*>(weights), count, chain,
          reinterpret_cast<T*>(to + at));
  }
}

template <class T>
void blendAcross(const std::byte* lines, size_t origin, const Taps* taps, const std::byte* weights,
                 size_t weightStep, std::byte* to, size_t results) {
  const size_t chain = longestChain(weightStep / sizeof(T));
  for (const Taps* end = taps + results; taps != end; ++taps, weights += weightStep, to += kBlendBytes) {
    blend(reinterpret_cast<const T*>(lines + ((taps->first - origin) * kBlendBytes)), kBlendBytes,
          reinterpret_cast<const T*>(weights), taps->count, chain, reinterpret_cast<T*>(to));
  }
}

// The rows are read side by side, since one stream does not keep memory busy.
void widenBytes(const Grid& from, size_t rows, size_t columns, int16_t* lines, size_t lineStep) {
  const size_t step = from.columnStep;
  const uint8_t* row[kWovenRows];
#pragma unroll
  for (size_t i = 0; i < kWovenRows; ++i)
    row[i] = reinterpret_cast<const uint8_t*>(offsetBy(from.data, std::min(i, rows - 1) * from.rowStep));
  size_t done = 0;
  // With a step, the vectors of eight values reach into the next two.
  const auto widenEights = [&](size_t reach, const auto& widen) {
#pragma clang loop unroll(disable)
    for (; done + reach <= columns; done += 8) {
#pragma unroll
      for (size_t i = 0; i < kWovenRows; ++i)
        store(lines + (i * lineStep) + done, widen(row[i] + (done * step)));
    }
  };
  const I32 low = pinned(0xFF);
  const auto lowBytes = [&](U8 a, U8 b) {
    return as<I16>(packSaturating(as<I32>(a) & low, as<I32>(b) & low));
  };
  if (step == 1) widenEights(8, [](const uint8_t* bytes) { return loadWidened(bytes); });
  if (step == 4) widenEights(10, [&](const uint8_t* rgba) { return lowBytes(load(rgba), load(rgba + 16)); });
  if (step == 3) {
    const U8 picks = as<U8>(U32{0, 3, 6, 9} ^ kOpaqueZero);
    widenEights(10, [&](const uint8_t* rgb) {
      return lowBytes(lookUp(load(rgb), picks), lookUp(load(rgb + 12), picks));
    });
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (; done < columns; ++done) {
#pragma unroll
    for (size_t i = 0; i < kWovenRows; ++i) lines[(i * lineStep) + done] = *offsetBy(row[i], done * step);
  }
}

void filterAcross(const int16_t* lines, size_t lineStep, const FixedFilter& filter, uint32_t* woven,
                  size_t results) {
  const auto [allTaps, allWeights, weightStep, precision] = filter;
  const I32 half = splat(1 << (precision - 1));
  for (size_t i = 0; i < results; ++i) {
    const int16_t* from = lines + allTaps[i].first;
    const int16_t* weights = allWeights + (i * weightStep);
    const int16_t* end = weights + allTaps[i].count;
    I32 sums[kWovenRows] = {};
#pragma clang loop unroll(disable)
    do {
      const I16 factors = load(weights);
#pragma unroll
      for (size_t row = 0; row < kWovenRows; ++row)
        sums[row] += multiplyPairs(load(from + (row * lineStep)), factors);
      from += kTapsAtOnce;
      weights += kTapsAtOnce;
    } while (weights < end);
    const I32 rows = (sumLanesOfEach(sums) + half) >> precision;
    woven[i] = as<U32>(clampToBytes(rows, rows, rows, rows))[0];
  }
}

void filterDown(const WovenRing& ring, const FixedFilter& filter, size_t row, uint8_t* to, size_t columns) {
  const auto [words, rowLength, rows] = ring;
  const int precision = filter.precision;
  const int16_t* const firstWeights = filter.weights + (row * filter.weightStep);
  const int16_t* const end = firstWeights + filter.taps[row].count;
  const size_t firstWord = filter.taps[row].first / kWovenRows % rows * rowLength;
  const ByteSplitter split;
  for (size_t column = 0; column < columns; column += kWovenColumns) {
    I32 sums[4];
    std::fill_n(sums, 4, splat(1 << (precision - 1)));
    size_t word = firstWord;
#pragma clang loop unroll(disable)
    for (const int16_t* weights = firstWeights; weights < end; weights += kWovenRows) {
      const auto pair = [&](size_t i) {
        return as<I16>(
            splat(static_cast<uint16_t>(weights[i]) | (static_cast<uint32_t>(weights[i + 2]) << 16)));
      };
      const I16 evenFactors = pair(0);
      const I16 oddFactors = pair(1);
#pragma unroll
      for (size_t v = 0; v < 4; ++v) {
        const auto [even, odd] = split(reinterpret_cast<const uint8_t*>(words + word + column + (4 * v)));
        sums[v] += multiplyPairs(even, evenFactors) + multiplyPairs(odd, oddFactors);
      }
      word = word + rowLength == rows * rowLength ? 0 : word + rowLength;
    }
    storeUpTo(
        to + column,
        clampToBytes(sums[0] >> precision, sums[1] >> precision, sums[2] >> precision, sums[3] >> precision),
        columns - column);
  }
}

}  // namespace

const BlendKernels& blendKernels(size_t elementBytes) {
  static constexpr BlendKernels kKernels[] = {{blendDown<float>, blendAcross<float>},
                                              {blendDown<double>, blendAcross<double>}};
  return kKernels[elementBytes / 8];
}

const ByteKernels kByteKernels{.widen = widenBytes, .across = filterAcross, .down = filterDown};

}  // namespace ht::kernels
