#include "kernels/gemm_short.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "simd/vec.h"
#include "simd/widening.h"

namespace ht::kernels {
namespace {

using namespace simd;

// For each row of a tile and each strip, the four lanes of each dot product.
using LaneSums = F32[2][kStripRows];

struct Float32Loader {
  using Element = float;
  F32 operator()(const float* from) const { return load(from); }
};

// kRows rows by one row of each strip, whose place in the strip is `column`. It also touches a row of 16-bit
// values at `ahead`.
template <class Loader, size_t kRows>
[[gnu::noinline]] void multiplyTile(const ShortRow* left, const void* first, const void* second, size_t depth,
                                    size_t chain, LaneSums* totals, size_t column,
                                    const volatile std::byte* ahead) {
  using Element = Loader::Element;
  const Loader loadFour;
  const float* factors = *left;
  const Element* right[] = {static_cast<const Element*>(first), static_cast<const Element*>(second)};
  F32* out = &totals[0][0][column];
  for (size_t done = 0; done < depth; done += 4 * chain) {
    const float* end = factors + std::min(4 * chain, depth - done);
    F32 sums[2 * kRows] = {};
#pragma clang loop unroll(disable)
    do {
      const F32 values[] = {loadFour(right[0]), loadFour(right[1])};
#pragma unroll
      for (size_t row = 0; row < kRows; ++row) {
        const F32 factor = load(factors + (row * std::size(*left)));
#pragma unroll
        for (size_t strip = 0; strip < 2; ++strip) {
          F32& sum = sums[(2 * row) + strip];
          sum = madd(factor, values[strip], sum);
          settle(sum);
        }
      }
      // Without fusing, the loop has no time to spare for it.
      if constexpr (kRelaxed) static_cast<void>(*ahead);
      ahead += 4 * sizeof(uint16_t);
      factors += 4;
      right[0] += 4;
      right[1] += 4;
    } while (factors != end);

    if (done > 0) {
#pragma unroll
      for (size_t i = 0; i < 2 * kRows; ++i) sums[i] += out[i * kStripRows];
    }
#pragma unroll
    for (size_t i = 0; i < 2 * kRows; ++i) out[i * kStripRows] = sums[i];
  }
}

template <class Loader, size_t... kIndex>
constexpr auto tilesOf(std::index_sequence<kIndex...> /*heights*/) {
  return std::array{multiplyTile<Loader, kIndex + kLowestTile>...};
}

template <class Loader>
constexpr auto kTiles = tilesOf<Loader>(std::make_index_sequence<kTileRows + 1 - kLowestTile>());

// A row that is not whole groups ends with one that overlaps the group before.
[[gnu::noinline]] void widen(const std::byte* from, Stored stored, size_t count, float* to) {
  const auto widenFrom = [&](size_t start, size_t groups) {
    widenGroups({from + (start * sizeof(uint16_t)), stored, sizeof(U16), kGroupRuns * sizeof(U16), groups},
                to + start, kGroupValues * sizeof(float));
  };
  widenFrom(0, count / kGroupValues);
  if (count % kGroupValues != 0) widenFrom(count - kGroupValues, 1);
}

// Each tile decodes bfloat16 anew, and beyond this many rows it is cheaper to widen it once.
constexpr size_t kMostDecodingRows = kRelaxed ? 24 : 8;

}  // namespace

void multiplyShort(const ShortProduct& product, ShortStrips& widened) {
  const StoredRows& first = product.strips[0].right;
  const size_t depth = first.length;
  const bool decodes = first.stored == Stored::kBFloat16 && product.rows <= kMostDecodingRows;
  const bool widens = first.stored != Stored::kFloat32 && !decodes;
  const auto& tiles = decodes ? kTiles<BFloat16Loader> : kTiles<Float32Loader>;
  // A row is widened just before its first use, so that the memory works while the multipliers do.
  const auto rightRow = [&](size_t strip, size_t index, bool isFirstUse) -> const void* {
    const StoredRows& rows = product.strips[strip].right;
    const std::byte* stored = offsetBy(rows.data, index * rows.step);
    if (!widens) return stored;
    float* wide = widened[strip] + (index * depth);
    if (isFirstUse) widen(stored, rows.stored, depth, wide);
    return wide;
  };

  // Widening reads in bursts too short for the processor to fetch ahead, so the tiles touch the next rows.
  const auto ahead = [&](size_t strip, size_t index, const void* inUse) {
    const StoredRows& rows = product.strips[strip].right;
    const bool hasNext = index + 1 < rows.count + size_t{product.strips[strip].isFollowed};
    return static_cast<const std::byte*>(widens && hasNext ? offsetBy(rows.data, (index + 1) * rows.step)
                                                           : inUse);
  };

  LaneSums sums[kTileRows];
  if (first.count < kStripRows) std::fill_n(&sums[0][0][0], sizeof(sums) / sizeof(F32), F32{});
  for (size_t row = 0; row < product.rows;) {
    // The last two tiles share their rows evenly, since a low one is slower for each row.
    const size_t rest = product.rows - row;
    const size_t height = rest <= kTileRows ? rest : std::min(kTileRows, (rest + 1) / 2);
    for (size_t column = 0; column < first.count; ++column) {
      const void* one = rightRow(0, column, row == 0);
      const void* other = column < product.strips[1].right.count ? rightRow(1, column, row == 0) : one;
      tiles[std::max(height, kLowestTile) - kLowestTile](product.left + row, one, other, depth, product.chain,
                                                         sums, column, ahead(row == 0 ? 0 : 1, column, one));
    }
#pragma clang loop unroll(disable)
    for (size_t strip = 0; strip < 2; ++strip) {
      const size_t count = product.strips[strip].right.count;
      const F32 bias = loadUpTo(product.strips[strip].bias, count);
      float* out = offsetBy(product.strips[strip].out, row * product.outStep);
#pragma clang loop unroll(disable)
      for (size_t i = 0; i < height; ++i) {
        storeUpTo(out, sumLanesOfEach(sums[i][strip]) + bias, count);
        out = offsetBy(out, product.outStep);
      }
    }
    row += height;
  }
}

}  // namespace ht::kernels
