#pragma once

#include "kernels/blocks/integer_product.h"

namespace ht::kernels {

// A group of a panel is pairs of vectors, one from each half: the scales, the minimums, and then each step.
enum PanelField : uint8_t { kPanelScales, kPanelMinimums, kPanelFields };

// IntegerKernels::multiplyTile, for SignedPairs and SmallCodes.
template <class Dot>
void multiplyIntegerTile(Grouping grouping, const IntegerTile& tile);

}  // namespace ht::kernels
