#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/blocks/activations.h"
#include "kernels/blocks/dots.h"
#include "kernels/blocks/integer_product.h"
#include "kernels/blocks/integer_tiles.h"
#include "simd/half.h"

// Makes a format's IntegerKernels from its reader. A reader has Dot, kWeave, kGroupLength, kCentre and
// kHasMinimum. Its read(block, sink) calls sink.add(scales, minimums, codesOf) for each group in turn, where
// codesOf(quad) gives codes 4 * quad to 4 * quad + 3 of the four rows. If a block is one group with a
// float16 scale, its reader has codes(block, quad) instead.
namespace ht::kernels {

// Four rows' blocks. Offsets are those within one block of a file.
struct WovenBlock {
  const std::byte* data;

  [[nodiscard]] U32 word(size_t at) const { return simd::loadBytes(data + (kWovenRows * at)); }
  [[nodiscard]] U32 half(size_t at) const { return simd::loadUpperHalves(data + (kWovenRows * at)); }

  // With offsets that count from `at`. LLVM loads its words anew, where it would otherwise keep more of them
  // than there are registers.
  [[nodiscard]] WovenBlock from(size_t at) const {
    const std::byte* moved = data + (kWovenRows * at);
    simd::settle(moved);
    return {moved};
  }
};

// The constants that most readers need.
struct NibbleReader {
  using Dot = SmallCodes;

  [[nodiscard]] U32 nibble(U32 word, size_t which) const {
    return (which == 0 ? word : word >> 4) & lowNibbles;
  }

  // Moves bit `from` of each byte to bit 4, with those above it, and keeps what `mask` covers.
  static U32 above(U32 word, uint32_t from, U32 mask) {
    return (from < 4 ? word << (4 - from) : word >> (from - 4)) & mask;
  }

  simd::Float16Decoder halves;
  U32 lowNibbles = simd::pinned(simd::inEachByte(15));
};

template <class Reader>
inline constexpr Grouping kGroupingOf{.length = Reader::kGroupLength,
                                      .centre = Reader::kCentre,
                                      .hasMinimum = Reader::kHasMinimum,
                                      .steps = Reader::kGroupLength / 4 * Reader::Dot::kParts};

template <class Reader>
concept ReadsOneGroup = requires(Reader reader) { reader.codes(WovenBlock{}, 0); };

// Quads that share a word of nibbles come together.
constexpr size_t quadInTurn(size_t turn, size_t quads) { return (turn / 2) + (turn % 2 * quads / 2); }

// Calls use(step, part) for each part of a group.
template <class Reader, class CodesOf, class Use>
[[gnu::always_inline]] inline void forEachStep(const typename Reader::Dot& dot, const CodesOf& codesOf,
                                               const Use& use) {
  constexpr size_t kQuads = Reader::kGroupLength / 4;
#pragma unroll
  for (size_t i = 0; i < kQuads; ++i) {
    const size_t quad = quadInTurn(i, kQuads);
    const U32 codes = codesOf(quad);
#pragma unroll
    for (size_t part = 0; part < Reader::Dot::kParts; ++part)
      use((quad * Reader::Dot::kParts) + part, dot.part(codes, part));
  }
}

// Multiplies each group by one row of activations.
template <class Reader>
struct RowSink {
  using Dot = Reader::Dot;

  template <class CodesOf>
  [[gnu::always_inline]] void add(F32 scales, F32 minimums, const CodesOf& codesOf) {
    typename Dot::Sum sum{};
    if constexpr (Reader::kCentre != 0)
      sum = simd::loadInEachLane<typename Dot::Sum>(words + kActivationStart);
    size_t done = 0;
    forEachStep<Reader>(dot, codesOf, [&](size_t step, U32 part) {
      sum += Dot::multiply(part, simd::loadInEachLane(words + kActivationFields + step));
      simd::settle(sum);
      if (!simd::kRelaxed && ++done % 4 == 0) *fence = simd::as<F32>(sum);
    });
    total = addGroup(total, dot.total(sum), scales, simd::loadInEachLane<F32>(words + kActivationScale));
    if constexpr (Reader::kHasMinimum)
      total = simd::madd(minimums, simd::loadInEachLane<F32>(words + kActivationSum), total);
    *fence = total;
    words += kActivationFields + kGroupingOf<Reader>.steps;
  }

  Dot dot;
  const uint32_t* words = nullptr;
  F32 total{};

  // Binaryen and Node 20 would start all loads before any sum, and run out of registers. None passes a store.
  volatile F32* fence = nullptr;
};

// Writes each group to one half of a panel.
template <class Reader>
struct PanelSink {
  template <class CodesOf>
  [[gnu::always_inline]] void add(F32 scales, F32 minimums, const CodesOf& codesOf) {
    next[2 * kPanelScales] = simd::as<U32>(scales);
    if constexpr (Reader::kHasMinimum) next[2 * kPanelMinimums] = simd::as<U32>(minimums);
    forEachStep<Reader>(dot, codesOf, [&](size_t step, U32 part) { next[2 * (kPanelFields + step)] = part; });
    next += 2 * (kPanelFields + kGroupingOf<Reader>.steps);
  }

  Reader::Dot dot;
  U32* next = nullptr;
};

template <class Reader>
void multiplyWovenRows(const std::byte* activations, const std::byte* woven, size_t count, size_t blocks,
                       const float* start, float* totals) {
  const Reader reader;
  RowSink<Reader> sink;
  for (; count > 0; --count, start += kWovenRows, totals += kWovenRows) {
    sink.words = reinterpret_cast<const uint32_t*>(activations);
    sink.total = simd::load(start);
    sink.fence = reinterpret_cast<F32*>(totals);  // The last to go there is the total.
#pragma nounroll
    for (size_t i = 0; i < blocks; ++i, woven += kWovenRows * Reader::kWeave.bytes)
      reader.read({woven}, sink);
  }
}

// The same for blocks of one group, with kRowStreams woven rows side by side. They share each load of
// activations and the decoding of their scales, and lie far apart, so that memory is read in several streams.
template <ReadsOneGroup Reader>
void multiplyWovenRows(const std::byte* activations, const std::byte* woven, size_t count, size_t blocks,
                       const float* start, float* totals) {
  using Dot = Reader::Dot;
  constexpr size_t kQuads = Reader::kGroupLength / 4;
  constexpr size_t kBlockBytes = kWovenRows * Reader::kWeave.bytes;
  constexpr size_t kTogether = 2 / Dot::kParts;  // The quads that two words of activations serve.
  const Reader reader;
  const Dot dot;
  const size_t turns = (count + kRowStreams - 1) / kRowStreams;
  for (size_t turn = 0; turn < turns; ++turn) {
    size_t rows[kRowStreams];
    WovenBlock block[kRowStreams];
    F32 memory[kRowStreams + 1];
    F32* total = memory;
    simd::settle(total);                        // Or LLVM would keep them in variables.
    volatile F32* fence = total + kRowStreams;  // As in RowSink.
#pragma unroll
    for (size_t r = 0; r < kRowStreams; ++r) {
      rows[r] = std::min((r * turns) + turn, count - 1);  // A stream that has run out repeats the last.
      block[r] = {woven + (rows[r] * blocks * kBlockBytes)};
      total[r] = simd::load(start + (rows[r] * kWovenRows));
    }
    const auto* words = reinterpret_cast<const uint32_t*>(activations);
#pragma nounroll
    for (size_t left = blocks; left > 0; --left) {
      typename Dot::Sum sums[kRowStreams] = {};
      if constexpr (Reader::kCentre != 0) {
        for (auto& sum : sums) sum = simd::loadInEachLane<typename Dot::Sum>(words + kActivationStart);
      }
#pragma unroll
      for (size_t first = 0; first < kQuads; first += kTogether) {
        U32 factors[kTogether][Dot::kParts];
#pragma unroll
        for (size_t i = 0; i < kTogether; ++i) {
          for (size_t part = 0; part < Dot::kParts; ++part) {
            factors[i][part] = simd::loadInEachLane(words + kActivationFields +
                                                    (quadInTurn(first + i, kQuads) * Dot::kParts) + part);
          }
        }
#pragma unroll
        for (size_t r = 0; r < kRowStreams; ++r) {
#pragma unroll
          for (size_t i = 0; i < kTogether; ++i) {
            const U32 codes = reader.codes(block[r], quadInTurn(first + i, kQuads));
            for (size_t part = 0; part < Dot::kParts; ++part) {
              sums[r] += Dot::multiply(dot.part(codes, part), factors[i][part]);
              simd::settle(sums[r]);
            }
          }
          if (first / kTogether % 2 == 1) *fence = simd::as<F32>(sums[r]);
        }
      }
      const F32 activationScale = simd::loadInEachLane<F32>(words + kActivationScale);
#pragma unroll
      for (size_t r = 0; r < kRowStreams; r += 2) {
        const size_t at = kWovenRows * Reader::kWeave.halfAt;
        const simd::U16 bits = simd::loadFourAndFour(block[r].data + at, block[r + 1].data + at);
        simd::Eight scales = reader.halves.decodeOrdinary(bits);
        // A decoder of its own, so that its constants take no registers.
        if (!simd::noneZero(reader.halves.ordinaryLanes(bits))) [[unlikely]] {
          scales = simd::Float16Decoder()(bits);
        }
        total[r] = addGroup(total[r], dot.total(sums[r]), scales.first, activationScale);
        total[r + 1] = addGroup(total[r + 1], dot.total(sums[r + 1]), scales.second, activationScale);
      }
      for (WovenBlock& each : block) each.data += kBlockBytes;
      words += kActivationFields + kGroupingOf<Reader>.steps;
    }
#pragma unroll
    for (size_t r = 0; r < kRowStreams; ++r) simd::store(totals + (rows[r] * kWovenRows), total[r]);
  }
}

template <class Reader>
void packWoven(const std::byte* woven, size_t blocks, size_t half, std::byte* panel) {
  const Reader reader;
  PanelSink<Reader> sink;
  sink.next = reinterpret_cast<U32*>(panel) + half;
#pragma nounroll
  for (size_t i = 0; i < blocks; ++i, woven += kWovenRows * Reader::kWeave.bytes) {
    const WovenBlock block{woven};
    if constexpr (ReadsOneGroup<Reader>) {
      sink.add(reader.halves.decodeAny(block.half(Reader::kWeave.halfAt)), {},
               [&](size_t quad) { return reader.codes(block, quad); });
    } else {
      reader.read(block, sink);
    }
  }
}

template <class Reader>
inline constexpr IntegerKernels kIntegerKernels{.weave = Reader::kWeave,
                                                .grouping = kGroupingOf<Reader>,
                                                .levels = Reader::Dot::kLevels,
                                                .round = roundActivations<typename Reader::Dot>,
                                                .multiplyRow = multiplyWovenRows<Reader>,
                                                .pack = packWoven<Reader>,
                                                .multiplyTile = multiplyIntegerTile<typename Reader::Dot>};

}  // namespace ht::kernels
