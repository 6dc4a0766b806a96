#include "kernels/gemm.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kPanelVectors = kPanelBytes / 16;

// A function of its own, so that V8 swaps in optimised code early and gives the loop every register.
template <class T>
[[gnu::noinline]] void multiplyTile(const T* left, const T* right, size_t depth, const T* start,
                                    size_t startStep, T* out, size_t outStep) {
  constexpr size_t kWidth = kLanes<T>;
  Vec<T> sums[kTileRows][kPanelVectors] = {};
  const auto step = [&](size_t k) {
    Vec<T> panel[kPanelVectors];
#pragma unroll
    for (size_t v = 0; v < kPanelVectors; ++v) panel[v] = load(right + (((k * kPanelVectors) + v) * kWidth));
#pragma unroll
    for (size_t row = 0; row < kTileRows; ++row) {
      const Vec<T> factor = splat(left[(row * kDepthBytes / sizeof(T)) + k]);
#pragma unroll
      for (size_t v = 0; v < kPanelVectors; ++v) sums[row][v] = madd(factor, panel[v], sums[row][v]);
    }
  };
#pragma clang loop unroll(disable)
  for (const T* end = left + depth; left != end; ++left, right += kPanelVectors * kWidth) step(0);

#pragma unroll
  for (size_t row = 0; row < kTileRows; ++row) {
#pragma unroll
    for (size_t v = 0; v < kPanelVectors; ++v) {
      store(offsetBy(out, row * outStep) + (v * kWidth),
            sums[row][v] + load(offsetBy(start, row * startStep) + (v * kWidth)));
    }
  }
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
  const auto [left, right, start, startStep, out, outStep, rows, columns, depth] = product;
  for (size_t column = 0; column < columns; column += kColumns) {
    const T* panel = reinterpret_cast<const T*>(right) + (column * depth);
    for (size_t row = 0; row < rows; row += kTileRows) {
      const T* factors = reinterpret_cast<const T*>(left + (row * kDepthBytes));
      const T* from = reinterpret_cast<const T*>(offsetBy(start, row * startStep)) + column;
      T* to = reinterpret_cast<T*>(offsetBy(out, row * outStep)) + column;
      if (row + kTileRows <= rows && column + kColumns <= columns) {
        multiplyTile(factors, panel, depth, from, startStep, to, outStep);
        continue;
      }
      T tile[kTileRows * kColumns] = {};
      const size_t height = std::min(kTileRows, rows - row);
      const size_t bytes = std::min(kColumns, columns - column) * sizeof(T);
      copyEdge(from, startStep, tile, kPanelBytes, height, bytes);
      multiplyTile(factors, panel, depth, tile, kPanelBytes, tile, kPanelBytes);
      copyEdge(tile, kPanelBytes, to, outStep, height, bytes);
    }
  }
}

}  // namespace

// Integers wrap, so signed ones multiply as unsigned.
const PerCompute<void (*)(const PackedProduct&)> kMultiplyPacked = {
    multiplyPacked<float>, multiplyPacked<double>, multiplyPacked<uint32_t>, multiplyPacked<uint64_t>,
    multiplyPacked<uint64_t>};

void packRow(const std::byte* row, size_t bytes, std::byte* panels, size_t panelStep) {
  for (; bytes >= kPanelBytes; bytes -= kPanelBytes, row += kPanelBytes, panels += panelStep) {
#pragma unroll
    for (size_t v = 0; v < kPanelVectors; ++v) {
      store(reinterpret_cast<uint32_t*>(panels) + (4 * v),
            load(reinterpret_cast<const uint32_t*>(row) + (4 * v)));
    }
  }
  if (bytes > 0) copyEdge(row, 0, panels, 0, 1, bytes);
}

}  // namespace ht::kernels
