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

// multiplyRow is quickest for a multiple of this many woven rows.
inline constexpr size_t kRowStreams = 4;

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

// Makes a tile of 1 to 4 rows of rounded activations, of `bytes` each, which is a multiple of 16. Each word
// becomes kTileWords, in which the rows take turns.
inline constexpr size_t kTileWords = 8;
void makeTile(const std::byte* rows, size_t height, size_t bytes, std::byte* tile);

// out[i][j] = start[i][j] + row i of the tile times column j of the panel.
struct IntegerTile {
  const std::byte* activations;
  const std::byte* panel;
  const float* start;
  size_t startStep;  // In floats, as is the next.
  float* out;
  size_t outStep;
  size_t height;
  size_t groups;
  // Each group touches the next two steps from here. A processor fetches ahead of such steady reads.
  const std::byte* ahead;
  size_t aheadStep;
};

struct IntegerKernels {
  Weave weave;
  Grouping grouping;
  float levels;  // A group's activations become multiples of their largest magnitude over this.

  // Rounds whole groups. Gives the bits of the largest magnitude, which the caller checks against the limits
  // below.
  uint32_t (*round)(Grouping grouping, const float* values, size_t count, std::byte* to);

  // For one row: four totals, from as many of `start`, for each of `count` woven rows of `blocks` blocks.
  // `totals` does not overlap `start`.
  void (*multiplyRow)(const std::byte* activations, const std::byte* woven, size_t count, size_t blocks,
                      const float* start, float* totals);

  // For more rows: unpacks woven blocks into the first or second half of a panel, for tiles to share.
  void (*pack)(const std::byte* woven, size_t blocks, size_t half, std::byte* panel);
  void (*multiplyTile)(Grouping grouping, const IntegerTile& tile);
};

// A row whose largest magnitude lies between these makes no float overflow or become subnormal.
inline constexpr float kLeastRounded = 0x1p-50F;
inline constexpr float kGreatestRounded = 0x1p60F;

}  // namespace ht::kernels
