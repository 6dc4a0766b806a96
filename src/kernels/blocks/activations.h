#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/blocks/integer_product.h"

namespace ht::kernels {

// IntegerKernels::round, for SignedPairs and SmallCodes.
template <class Dot>
uint32_t roundActivations(Grouping grouping, const float* values, size_t count, std::byte* to);

}  // namespace ht::kernels
