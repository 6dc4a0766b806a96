#pragma once

#include <cstddef>

#include "kernels/kernel.h"

// The matrix product of packed blocks. Sizes are in bytes where they serve every element type.
namespace ht::kernels {

// The tile of results that stays in registers.
inline constexpr size_t kTileRows = 4;
inline constexpr size_t kPanelBytes = 32;

// The left block's rows are this far apart. It also bounds the depth, so that a panel stays in the L1 cache.
inline constexpr size_t kDepthBytes = 1024;

// out = start + left * right.
struct PackedProduct {
  const std::byte* left;   // Readable up to a whole number of tiles.
  const std::byte* right;  // Panels of kPanelBytes by `depth`, the last readable in full.
  const std::byte* start;  // May be `out`.
  size_t startStep;        // 0 repeats one row.
  std::byte* out;
  size_t outStep;
  size_t rows;
  size_t columns;
  size_t depth;
};

extern const PerCompute<void (*)(const PackedProduct&)> kMultiplyPacked;

// Deals one row of the right block out to its panels, which are `panelStep` apart.
void packRow(const std::byte* row, size_t bytes, std::byte* panels, size_t panelStep);

}  // namespace ht::kernels
