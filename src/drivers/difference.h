#pragma once

#include <cstddef>

#include "drivers/map.h"
#include "drivers/matrix.h"
#include "tensor/tensor.h"

// a - b in float64, rounded only after the subtraction. So it tells apart the 64-bit integers that float64
// cannot.
namespace ht {

// For a block of at most kBlockSize elements.
void stageDifferences(const Matrix& a, const Matrix& b, size_t rows, size_t columns, double* out);

// As map() with the float64 inputs a - b and 0.
void mapDifferences(kernels::MapKernel kernel, Staged out, const Tensor& a, const Tensor& b);

}  // namespace ht
