#include "kernels/gemm.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "simd/half.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kPanelVectors = kPanelBytes / 16;

// A function of its own, so that V8 swaps in optimised code early and gives the loop every register.
template <class T, size_t kRows, size_t kPanels = 1>
[[gnu::noinline]] void multiplyTile(const T* left, const T* right, size_t depth, size_t chain, const T* start,
                                    size_t startStep, T* out, size_t outStep) {
  constexpr size_t kWidth = kLanes<T>;
  constexpr size_t kVectors = kPanels * kPanelVectors;
  const size_t panelStep = kPanelBytes * depth;
  do {
    const size_t terms = std::min(chain, depth);
    depth -= terms;
    Vec<T> sums[kRows][kVectors] = {};
    const T* end = left + (terms * kTileRows);
#pragma clang loop unroll(disable)
    do {
#pragma unroll
      for (size_t p = 0; p < kPanels; ++p) {
        Vec<T> panel[kPanelVectors];
#pragma unroll
        for (size_t v = 0; v < kPanelVectors; ++v)
          panel[v] = load(offsetBy(right, p * panelStep) + (v * kWidth));
#pragma unroll
        for (size_t row = 0; row < kRows; ++row) {
          const Vec<T> factor = splat(left[row]);
#pragma unroll
          for (size_t v = 0; v < kPanelVectors; ++v) {
            Vec<T>& sum = sums[row][(p * kPanelVectors) + v];
            sum = madd(factor, panel[v], sum);
            settle(sum);
          }
        }
      }
      left += kTileRows;
      right += kPanelVectors * kWidth;
    } while (left != end);

#pragma unroll
    for (size_t row = 0; row < kRows; ++row) {
#pragma unroll
      for (size_t v = 0; v < kVectors; ++v) {
        store(offsetBy(out, row * outStep) + (v * kWidth),
              sums[row][v] + load(offsetBy(start, row * startStep) + (v * kWidth)));
      }
    }
    start = out;
    startStep = outStep;
  } while (depth > 0);
}

// Fewer rows than this leave the multipliers waiting on one another, so they take two panels at once.
constexpr size_t kFewestRows = 3;

template <size_t... kIndex>
constexpr auto lowTiles(std::index_sequence<kIndex...> /*heights*/) {
  return std::array{multiplyTile<float, kIndex + 1, (kIndex + 1 < kFewestRows ? 2 : 1)>...};
}

// For the rows of float32 that are left below the whole tiles, by their number less one.
constexpr auto kLowTiles = lowTiles(std::make_index_sequence<kTileRows - 1>());

// A tile at the edge is computed whole in a buffer.
[[gnu::noinline]] void copyEdge(const void* from, size_t fromStep, void* to, size_t toStep, size_t rows,
                                size_t bytes) {
  for (size_t row = 0; row < rows; ++row) {
    const auto* source = offsetBy(static_cast<const uint32_t*>(from), row * fromStep);
    auto* target = offsetBy(static_cast<uint32_t*>(to), row * toStep);
    for (size_t i = 0; i < bytes / 4; i += 4)
      storeUpTo(target + i, loadUpTo(source + i, (bytes / 4) - i), (bytes / 4) - i);
  }
}

template <class T>
void multiplyPacked(const PackedProduct& product) {
  constexpr size_t kColumns = kPanelBytes / sizeof(T);
  const auto [left, right, start, startStep, out, outStep, rows, columns, depth, chain] = product;
  for (size_t column = 0; column < columns; column += kColumns) {
    const T* panel = reinterpret_cast<const T*>(right) + (column * depth);
    for (size_t row = 0; row < rows; row += kTileRows) {
      const T* factors = reinterpret_cast<const T*>(left) + (row * depth);
      const T* from = reinterpret_cast<const T*>(offsetBy(start, row * startStep)) + column;
      T* to = reinterpret_cast<T*>(offsetBy(out, row * outStep)) + column;
      if (row + kTileRows <= rows && column + kColumns <= columns) {
        multiplyTile<T, kTileRows>(factors, panel, depth, chain, from, startStep, to, outStep);
        continue;
      }
      const size_t height = std::min(kTileRows, rows - row);
      if constexpr (std::is_same_v<T, float>) {
        const size_t width = height < kFewestRows ? 2 * kColumns : kColumns;
        if (height < kTileRows && column - (column % width) + width <= columns) {
          if (column % width == 0)
            kLowTiles[height - 1](factors, panel, depth, chain, from, startStep, to, outStep);
          continue;
        }
      }
      T tile[kTileRows * kColumns] = {};
      const size_t bytes = std::min(kColumns, columns - column) * sizeof(T);
      copyEdge(from, startStep, tile, kPanelBytes, height, bytes);
      multiplyTile<T, kTileRows>(factors, panel, depth, chain, tile, kPanelBytes, tile, kPanelBytes);
      copyEdge(tile, kPanelBytes, to, outStep, height, bytes);
    }
  }
}

// Four columns of a tile's rows.
void interleaveFour(const uint32_t* const* rows, size_t k, uint32_t* to) {
  U32 square[] = {load(rows[0] + k), load(rows[1] + k), load(rows[2] + k), load(rows[3] + k)};
  transpose<uint32_t>(square);
#pragma unroll
  for (size_t i = 0; i < 4; ++i) store(to + (i * kTileRows), square[i]);
  if constexpr (kTileRows == 6) {
    U32 pairs[2];
    interleave<uint32_t>(load(rows[4] + k), load(rows[5] + k), pairs[0], pairs[1]);
#pragma unroll
    for (size_t i = 0; i < 4; ++i) {
      const uint64_t pair = as<Vec<uint64_t>>(pairs[i / 2])[i % 2];
      std::memcpy(to + (i * kTileRows) + 4, &pair, sizeof(pair));
    }
  }
}

template <class T>
void packLeftAs(const std::byte* from, size_t step, size_t rows, size_t depth, T* to) {
  for (size_t first = 0; first < rows; first += kTileRows) {
    const T* tile[kTileRows];
#pragma unroll
    for (size_t row = 0; row < kTileRows; ++row) {
      tile[row] = reinterpret_cast<const T*>(offsetBy(from, std::min(first + row, rows - 1) * step));
    }
    size_t k = 0;
    if constexpr (sizeof(T) == 4) {
      for (; k + 4 <= depth; k += 4, to += 4 * kTileRows) interleaveFour(tile, k, to);
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (; k < depth; ++k) {
#pragma unroll
      for (const T* row : tile) *to++ = row[k];
    }
  }
}

}  // namespace

// Integers wrap, so signed ones multiply as unsigned.
const PerCompute<void (*)(const PackedProduct&)> kMultiplyPacked = {
    multiplyPacked<float>, multiplyPacked<double>, multiplyPacked<uint32_t>, multiplyPacked<uint64_t>,
    multiplyPacked<uint64_t>};

void packLeft(const std::byte* from, size_t step, size_t rows, size_t depth, size_t elementBytes,
              std::byte* to) {
  if (elementBytes == 4) return packLeftAs(from, step, rows, depth, reinterpret_cast<uint32_t*>(to));
  packLeftAs(from, step, rows, depth, reinterpret_cast<uint64_t*>(to));
}

void packRight(const std::byte* from, size_t step, size_t depth, size_t bytes, std::byte* panels) {
  const size_t panelStep = kPanelBytes * depth;
  const size_t whole = bytes - (bytes % kPanelBytes);
  // The panels often share their cache sets, so each visit to one must fill whole lines.
  constexpr size_t kRows = 4;
  for (size_t k = 0; k < depth; k += kRows) {
    const size_t rows = std::min(kRows, depth - k);
    const auto* source = reinterpret_cast<const uint32_t*>(offsetBy(from, k * step));
    auto* target = reinterpret_cast<uint32_t*>(panels + (k * kPanelBytes));
    for (size_t done = 0; done < whole;
         done += kPanelBytes, source += 4 * kPanelVectors, target = offsetBy(target, panelStep)) {
#pragma unroll
      for (size_t row = 0; row < kRows; ++row) {
        if (row == rows) break;
#pragma unroll
        for (size_t v = 0; v < kPanelVectors; ++v) {
          store(target + (4 * ((row * kPanelVectors) + v)), load(offsetBy(source, row * step) + (4 * v)));
        }
      }
    }
    if (whole < bytes) copyEdge(source, step, target, kPanelBytes, rows, bytes - whole);
  }
}

void widenGroups(const HalfGroups& from, float* to, size_t toStep) {
  const auto [first, stored, runStep, groupStep, count] = from;
  const std::byte* group = first;
  const auto run = [&](size_t i) {
    return load(reinterpret_cast<const uint16_t*>(offsetBy(group, i * runStep)));
  };
  const float* end = offsetBy(to, count * toStep);
  if (stored == Stored::kBFloat16) {
#pragma clang loop unroll(disable)
    for (; to != end; group += groupStep, to = offsetBy(to, toStep)) {
#pragma unroll
      for (size_t i = 0; i < kGroupRuns; ++i) storeEight(to + (8 * i), decodeBFloat16(run(i)));
    }
    return;
  }
  const Float16Decoder decode;
  for (; to != end; group += groupStep, to = offsetBy(to, toStep)) {
    // One test serves the whole group, since a test costs half as much as the quick decoding that it allows.
    const U16 runs[kGroupRuns] = {run(0), run(1), run(2), run(3)};
    U16 ordinary = decode.ordinaryLanes(runs[0]);
#pragma unroll
    for (size_t i = 1; i < kGroupRuns; ++i) ordinary = min(ordinary, decode.ordinaryLanes(runs[i]));
    if (noneZero(ordinary)) [[likely]] {
#pragma unroll
      for (size_t i = 0; i < kGroupRuns; ++i) storeEight(to + (8 * i), decode.decodeOrdinary(runs[i]));
      continue;
    }
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < kGroupRuns; ++i) storeEight(to + (8 * i), decode(run(i)));
  }
}

void fetchRows(const std::byte* from, size_t step, size_t rows, size_t bytes) {
  constexpr size_t kStreams = 4;
  const size_t spacing = rows / kStreams * step;
  for (size_t row = 0; row < rows / kStreams; ++row, from = offsetBy(from, step)) {
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < bytes; i += 64) {
#pragma unroll
      for (size_t stream = 0; stream < kStreams; ++stream)
        static_cast<void>(*static_cast<const volatile std::byte*>(offsetBy(from, stream * spacing) + i));
    }
  }
}

}  // namespace ht::kernels
