#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/blocks/interleaving.h"

// Products of woven blocks with activations that are rounded to integers. A group is the 16 or 32 codes of a
// row that share a scale. Its sum of products is an exact integer, which is then scaled and added to a float
// total. Every kernel does that in the same order, so a result does not depend on which one ran.
namespace ht::kernels {

inline constexpr size_t kIntegerTileRows = 4;
inline constexpr size_t kIntegerPanelColumns = 2 * kWovenRows;

// What a format's groups are like.
struct Grouping {
  uint8_t length;
  uint8_t centre;  // Comes off each code.
  bool hasMinimum;
  uint8_t steps;  // The vectors of weights that four rows' group makes, and the words of activations.

  // For one row of activations, and for a panel of weights.
  [[nodiscard]] constexpr size_t activationBytes() const { return 4 * (3 + steps); }
  [[nodiscard]] constexpr size_t panelBytes() const { return 4 * kIntegerPanelColumns * (2 + steps); }
};

// Rounded activations lie in tiles of up to kIntegerTileRows rows. A group's words alternate between the
// rows.
struct TileRow {
  std::byte* tile;
  size_t height;
  size_t row;
};

// totals[i][j] += row i of the tile times column j of the panel.
struct IntegerTile {
  const std::byte* activations;
  const std::byte* panel;
  float* totals;
  size_t totalsStep;  // In floats.
  size_t height;
  size_t groups;
};

struct IntegerKernels {
  Weave weave;
  Grouping grouping;

  // Rounds whole groups. Gives the bits of the largest magnitude, which the caller checks against the limits
  // below.
  uint32_t (*round)(Grouping grouping, const float* values, size_t count, TileRow to);

  // For a tile of one row: adds to four totals for each of `count` woven rows, which have `blocks` blocks
  // each.
  void (*multiplyRow)(const std::byte* activations, const std::byte* woven, size_t count, size_t blocks,
                      float* totals);

  // For more rows: unpacks woven blocks into the first or second half of a panel, for tiles to share.
  void (*pack)(const std::byte* woven, size_t blocks, size_t half, std::byte* panel);
  void (*multiplyTile)(Grouping grouping, const IntegerTile& tile);
};

// A row whose largest magnitude lies between these makes no float overflow or become subnormal.
inline constexpr float kLeastRounded = 0x1p-50F;
inline constexpr float kGreatestRounded = 0x1p60F;

}  // namespace ht::kernels
