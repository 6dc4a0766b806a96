#include "kernels/blocks/integer_tiles.h"

#include "kernels/blocks/dots.h"

namespace ht::kernels {
namespace {

using simd::loadInEachLane;

// Node 20, which runs the plain binary, starts all of a loop's loads first, and has registers for one step's.
constexpr size_t kStepsTogether = simd::kRelaxed ? 4 : 1;

// Four rows take eight registers for sums, two for weights and one for activations, so totals stay in memory.
template <class Dot, size_t kRows>
void multiplyRows(Grouping grouping, const IntegerTile& tile) {
  const Dot dot;
  const auto* words = reinterpret_cast<const uint32_t*>(tile.activations);
  const auto* panel = reinterpret_cast<const U32*>(tile.panel);
  F32 totals[kRows][2];
  F32(*kept)[2] = totals;  // Hidden from LLVM, which would keep them in variables.
  asm("" : "+r"(kept));
  for (size_t row = 0; row < kRows; ++row) {
    for (size_t half = 0; half < 2; ++half)
      kept[row][half] = simd::load(tile.totals + (row * tile.totalsStep) + (4 * half));
  }
  for (size_t groups = tile.groups; groups > 0; --groups) {
    const uint32_t* fields = words;
    const auto* factors = reinterpret_cast<const F32*>(panel);
    typename Dot::Sum sums[kRows][2];
    for (size_t row = 0; row < kRows; ++row)
      sums[row][0] = sums[row][1] =
          loadInEachLane<typename Dot::Sum>(fields + (kActivationStart * kRows) + row);
    words += kActivationFields * kRows;
    panel += kPanelFields * 2;
    const U32* end = panel + (2 * grouping.steps);
#pragma nounroll
    do {
#pragma unroll
      for (size_t step = 0; step < kStepsTogether; ++step) {
        const U32 weights[] = {panel[2 * step], panel[(2 * step) + 1]};
#pragma unroll
        for (size_t row = 0; row < kRows; ++row) {
          const U32 word = loadInEachLane(words + (step * kRows) + row);
          for (size_t half = 0; half < 2; ++half) {
            sums[row][half] += Dot::multiply(weights[half], word);
            simd::settle(sums[row][half]);
          }
        }
      }
      words += kStepsTogether * kRows;
      panel += kStepsTogether * 2;
    } while (panel != end);

    const F32 scales[] = {factors[2 * kPanelScales], factors[(2 * kPanelScales) + 1]};
#pragma unroll
    for (size_t row = 0; row < kRows; ++row) {
      const F32 scale = loadInEachLane<F32>(fields + (kActivationScale * kRows) + row);
      for (size_t half = 0; half < 2; ++half)
        kept[row][half] = addGroup(kept[row][half], dot.total(sums[row][half]), scales[half], scale);
    }
    if (!grouping.hasMinimum) continue;
    const F32 minimums[] = {factors[2 * kPanelMinimums], factors[(2 * kPanelMinimums) + 1]};
#pragma unroll
    for (size_t row = 0; row < kRows; ++row) {
      const F32 sum = loadInEachLane<F32>(fields + (kActivationSum * kRows) + row);
      for (size_t half = 0; half < 2; ++half)
        kept[row][half] = simd::madd(minimums[half], sum, kept[row][half]);
    }
  }
  for (size_t row = 0; row < kRows; ++row) {
    for (size_t half = 0; half < 2; ++half)
      simd::store(tile.totals + (row * tile.totalsStep) + (4 * half), kept[row][half]);
  }
}

}  // namespace

template <class Dot>
void multiplyIntegerTile(Grouping grouping, const IntegerTile& tile) {
  static constexpr void (*kByHeight[kIntegerTileRows])(Grouping, const IntegerTile&) = {
      multiplyRows<Dot, 1>, multiplyRows<Dot, 2>, multiplyRows<Dot, 3>, multiplyRows<Dot, 4>};
  kByHeight[tile.height - 1](grouping, tile);
}

template void multiplyIntegerTile<SignedPairs>(Grouping, const IntegerTile&);
template void multiplyIntegerTile<SmallCodes>(Grouping, const IntegerTile&);

}  // namespace ht::kernels
