#pragma once

#include <cstddef>

#include "kernels/copy.h"
#include "kernels/window.h"

namespace ht::kernels {

// The inputs of each result of a convolution: its patch. Patches are numbered along the rows of the result,
// and the terms of one by channel and then by tap, as weights are stored.
struct Patches {
  Grid plane;  // The first channel.
  size_t planeStep;
  size_t elementBytes;
  size_t height;
  size_t width;
  size_t resultWidth;
  Window window;
};

inline constexpr size_t kPatchLanes = 8;

// Writes `depth` terms from `start` on, as rows of kPatchLanes stored elements: one from each of `count`
// patches from `first` on. Padding and the other lanes are zeros.
void gatherPatches(const Patches& patches, size_t first, size_t count, size_t start, size_t depth,
                   std::byte* to);

}  // namespace ht::kernels
