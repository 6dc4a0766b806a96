#include "kernels/gemm.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kPanelVectors = kPanelBytes / 16;

// Fewer rows than this leave the multipliers waiting on one another, and take no less time.
constexpr size_t kShortTileRows = 4;

// A function of its own, so that V8 swaps in optimised code early and gives the loop every register.
template <class T, size_t kRows>
[[gnu::noinline]] void multiplyTile(const T* left, const T* right, size_t depth, size_t chain, const T* start,
                                    size_t startStep, T* out, size_t outStep) {
  constexpr size_t kWidth = kLanes<T>;
  do {
    const size_t terms = std::min(chain, depth);
    depth -= terms;
    Vec<T> sums[kRows][kPanelVectors] = {};
    const T* end = left + (terms * kTileRows);
#pragma clang loop unroll(disable)
    do {
      Vec<T> panel[kPanelVectors];
#pragma unroll
      for (size_t v = 0; v < kPanelVectors; ++v) panel[v] = load(right + (v * kWidth));
#pragma unroll
      for (size_t row = 0; row < kRows; ++row) {
        const Vec<T> factor = splat(left[row]);
#pragma unroll
        for (size_t v = 0; v < kPanelVectors; ++v) {
          sums[row][v] = madd(factor, panel[v], sums[row][v]);
          settle(sums[row][v]);
        }
      }
      left += kTileRows;
      right += kPanelVectors * kWidth;
    } while (left != end);

#pragma unroll
    for (size_t row = 0; row < kRows; ++row) {
#pragma unroll
      for (size_t v = 0; v < kPanelVectors; ++v) {
        store(offsetBy(out, row * outStep) + (v * kWidth),
              sums[row][v] + load(offsetBy(start, row * startStep) + (v * kWidth)));
      }
    }
    start = out;
    startStep = outStep;
  } while (depth > 0);
}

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
      T tile[kTileRows * kColumns] = {};
      const size_t height = std::min(kTileRows, rows - row);
      const size_t bytes = std::min(kColumns, columns - column) * sizeof(T);
      copyEdge(from, startStep, tile, kPanelBytes, height, bytes);
      constexpr size_t kFewest = std::is_same_v<T, float> ? kShortTileRows : kTileRows;
      const auto multiply = height <= kFewest ? multiplyTile<T, kFewest> : multiplyTile<T, kTileRows>;
      multiply(factors, panel, depth, chain, tile, kPanelBytes, tile, kPanelBytes);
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

}  // namespace ht::kernels
