#pragma once

#include <cstddef>

#include "kernels/kernel.h"

namespace ht::kernels {

// Elements laid out in rows and columns, with steps in bytes.
struct Grid {
  std::byte* data;
  size_t rowStep;
  size_t columnStep;
};

// Copies elements of 1, 2, 4 or 8 bytes between any two layouts that do not overlap.
void copyGrid(const Grid& from, const Grid& to, size_t rows, size_t columns, size_t elementBytes);

// Like copyGrid, with each source element a further uint32 position times `positionStep` away.
void gatherGrid(const Grid& from, const Grid& positions, size_t positionStep, const Grid& to, size_t rows,
                size_t columns, size_t elementBytes);

// The reverse, from dense values, in row-major order.
void scatterGrid(const void* values, const Grid& positions, size_t positionStep, const Grid& to, size_t rows,
                 size_t columns, size_t elementBytes);

// The same, adding them to what is there.
using ScatterKernel = void (*)(const void* values, const Grid& positions, size_t positionStep, const Grid& to,
                               size_t rows, size_t columns);
extern const PerCompute<ScatterKernel> kScatterAdd;

}  // namespace ht::kernels
