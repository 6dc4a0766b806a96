#pragma once

#include <cstddef>

#include "kernels/convert.h"

namespace ht::kernels {

struct IntegerKernels;

// What one block format can do. Blocks lie one after another as in a file, at any alignment.
struct BlockCodec {
  void (*decode)(const std::byte* blocks, size_t count, float* values) = nullptr;

  // The values are within the format's `largest`.
  void (*encode)(const float* values, size_t count, std::byte* blocks) = nullptr;

  // Null if products decode the blocks.
  const IntegerKernels* integer = nullptr;
};

// Each format's file specialises this. If one does not, the link fails.
template <DTypeName>
BlockCodec blockCodecFor();

}  // namespace ht::kernels
