#include "kernels/blocks/integer_tiles.h"

#include <algorithm>
#include <type_traits>

#include "kernels/blocks/dots.h"

// A tile repeats its rows' words as 0 1 2 3 0 1 2 3, so a load that starts at word `turn` has row
// (lane + turn) % 4 in each lane. Four turns then meet every row with every column. Filling a vector from one
// word would do that too, but takes V8 two instructions.
namespace ht::kernels {
namespace {

// Lane j of vector i takes that of vector i + j * by.
template <size_t kRows>
void skew(F32 (&vectors)[kRows], size_t by) {
  F32 once[kRows];
  for (size_t i = 0; i < kRows; ++i)
    once[i] = __builtin_shufflevector(vectors[i], vectors[(i + by) % kRows], 0, 5, 2, 7);
  for (F32& vector : once) simd::settle(vector);
  for (size_t i = 0; i < kRows; ++i)
    vectors[i] = __builtin_shufflevector(once[i], once[(i + 2) % kRows], 0, 1, 6, 7);
}

template <class V = U32>
V turnOf(const uint32_t* words, size_t word, size_t turn) {
  return simd::as<V>(simd::load(words + (word * kTileWords) + turn));
}

// Four rows take eight registers for sums, two for weights and one for activations, so totals stay in memory.
template <class Dot, size_t kRows>
void addGroups(Grouping grouping, const IntegerTile& tile, F32 (*totals)[kRows]) {
  using Sum = Dot::Sum;
  const Dot dot;
  const auto* words = reinterpret_cast<const uint32_t*>(tile.activations);
  const auto* panel = reinterpret_cast<const U32*>(tile.panel);
  simd::settle(totals);  // Or LLVM would keep them in variables.
  const volatile std::byte* ahead = tile.ahead;
  for (size_t groups = tile.groups; groups > 0; --groups) {
    const uint32_t* fields = words;
    const auto* factors = reinterpret_cast<const F32*>(panel);
    Sum sums[2][kRows];
    words += kActivationFields * kTileWords;
    panel += kPanelFields * 2;
    const U32* end = panel + (2 * grouping.steps);
    const auto step = [&](bool isFirst) {
      const U32 weights[] = {panel[0], panel[1]};
#pragma unroll
      for (size_t turn = 0; turn < kRows; ++turn) {
        const U32 word = turnOf(words, 0, turn);
        for (size_t half = 0; half < 2; ++half) {
          sums[half][turn] = Dot::multiply(weights[half], word) + (isFirst ? Sum{} : sums[half][turn]);
          simd::settle(sums[half][turn]);
        }
      }
      words += kTileWords;
      panel += 2;
    };
    if constexpr (std::is_same_v<Dot, SignedPairs>) {
      step(true);  // Signed codes have no centre to start from.
    } else {
      for (size_t turn = 0; turn < kRows; ++turn)
        sums[0][turn] = sums[1][turn] = turnOf<Sum>(fields, kActivationStart, turn);
    }
    // Node 20 starts all of a body's loads first, and has registers for one step's. Later ones unroll this.
#pragma nounroll
    do {
      step(false);
    } while (panel != end);

    // Before the steps, this would cost Node 20 a twentieth.
    for (size_t i = 0; i < 2; ++i, ahead += tile.aheadStep) static_cast<void>(*ahead);
    const F32 scales[] = {factors[2 * kPanelScales], factors[(2 * kPanelScales) + 1]};
#pragma unroll
    for (size_t turn = 0; turn < kRows; ++turn) {
      const F32 scale = turnOf<F32>(fields, kActivationScale, turn);
      for (size_t half = 0; half < 2; ++half)
        totals[half][turn] = addGroup(totals[half][turn], dot.total(sums[half][turn]), scales[half], scale);
    }
    if (!grouping.hasMinimum) continue;
    const F32 minimums[] = {factors[2 * kPanelMinimums], factors[(2 * kPanelMinimums) + 1]};
#pragma unroll
    for (size_t turn = 0; turn < kRows; ++turn) {
      const F32 sum = turnOf<F32>(fields, kActivationSum, turn);
      for (size_t half = 0; half < 2; ++half)
        totals[half][turn] = simd::madd(minimums[half], sum, totals[half][turn]);
    }
  }
}

template <class Dot, size_t kRows>
void multiplyRows(Grouping grouping, const IntegerTile& tile) {
  // Three rows run as four, of which the last repeats the first, as in makeTile.
  const auto rowOf = [&](size_t i) { return i == 3 && tile.height == 3 ? 0 : i; };
  F32 totals[2][kRows];
  for (size_t half = 0; half < 2; ++half) {
    for (size_t i = 0; i < kRows; ++i)
      totals[half][i] = simd::load(tile.start + (rowOf(i) * tile.startStep) + (4 * half));
    skew(totals[half], 1);
  }
  addGroups<Dot, kRows>(grouping, tile, totals);
  for (size_t half = 0; half < 2; ++half) {
    skew(totals[half], kRows - 1);
    for (size_t i = 0; i < kRows; ++i)
      simd::store(tile.out + (rowOf(i) * tile.outStep) + (4 * half), totals[half][i]);
  }
}

}  // namespace

void makeTile(const std::byte* rows, size_t height, size_t bytes, std::byte* tile) {
  const std::byte* lanes[4];
  for (size_t lane = 0; lane < 4; ++lane) lanes[lane] = rows + (lane % height * bytes);
  auto* next = reinterpret_cast<U32*>(tile);
#pragma nounroll
  for (size_t at = 0; at < bytes; at += 16) {
    U32 words[4];
    for (size_t lane = 0; lane < 4; ++lane) words[lane] = simd::loadBytes(lanes[lane] + at);
    simd::transpose<uint32_t>(words);
    for (const U32 word : words) next = std::fill_n(next, kTileWords / 4, word);
  }
}

template <class Dot>
void multiplyIntegerTile(Grouping grouping, const IntegerTile& tile) {
  if (tile.height == 1) return multiplyRows<Dot, 1>(grouping, tile);
  if (tile.height == 2) return multiplyRows<Dot, 2>(grouping, tile);
  multiplyRows<Dot, 4>(grouping, tile);
}

template void multiplyIntegerTile<SignedPairs>(Grouping, const IntegerTile&);
template void multiplyIntegerTile<SmallCodes>(Grouping, const IntegerTile&);

}  // namespace ht::kernels
