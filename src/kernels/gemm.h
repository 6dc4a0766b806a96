#pragma once

#include <cstddef>

#include "kernels/kernel.h"
#include "simd/vec.h"

// The matrix product of packed blocks. Sizes are in bytes where they serve every element type.
namespace ht::kernels {

// The tile of results that stays in registers, of which V8 has 15 on x86. Twelve sums, two vectors of the
// panel and a factor fill them; without fused multiply-add a product needs one too, and the tile shrinks.
inline constexpr size_t kTileRows = simd::kRelaxed ? 6 : 4;
inline constexpr size_t kPanelBytes = 32;

// Bounds the depth, so that a panel stays in the L1 cache.
inline constexpr size_t kDepthBytes = 1024;

// out = start + left * right.
struct PackedProduct {
  const std::byte* left;   // As packLeft writes it.
  const std::byte* right;  // Panels of kPanelBytes by `depth`, the last readable in full.
  const std::byte* start;  // May be `out`.
  size_t startStep;        // 0 repeats one row.
  std::byte* out;
  size_t outStep;
  size_t rows;
  size_t columns;
  size_t depth;
  size_t chain;  // Terms that are summed in registers before their total joins `out`.
};

extern const PerCompute<void (*)(const PackedProduct&)> kMultiplyPacked;

// Interleaves contiguous rows, kTileRows at a time, so that a tile reads one stream. The last row repeats to
// fill its tile.
void packLeft(const std::byte* from, size_t step, size_t rows, size_t depth, size_t elementBytes,
              std::byte* to);

// Deals `depth` contiguous rows out to the panels.
void packRight(const std::byte* from, size_t step, size_t depth, size_t bytes, std::byte* panels);

// Groups of four runs, each of eight bfloat16 or float16 values. The runs may follow one another in a row, or
// lie in four rows as a panel needs them.
struct HalfGroups {
  const std::byte* data;
  Stored stored;
  size_t runStep;
  size_t groupStep;
  size_t count;
};

inline constexpr size_t kGroupRuns = 4;
inline constexpr size_t kGroupValues = 8 * kGroupRuns;

// Writes each group as floats side by side.
void widenGroups(const HalfGroups& from, float* to, size_t toStep);

// Brings rows into the cache by reading a byte of each line, in a few streams that lie far apart. Packing
// reads neighbouring rows side by side, which the processor does not foresee.
void fetchRows(const std::byte* from, size_t step, size_t rows, size_t bytes);

}  // namespace ht::kernels
