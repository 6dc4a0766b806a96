#pragma once

#include "kernels/reduce.h"
#include "tensor/tensor.h"

// Statistics that stay accurate over the whole range of floats. Each keeps the reduced axes at size 1 and
// works in `dtype`, which is float32 or float64.
namespace ht {

// These overflow only if their result does.
Tensor sumOver(const Tensor& x, AxisSet axes, DType dtype, double divisor = 1);
Tensor product(const Tensor& x, AxisSet axes, DType dtype);

// Corrected by a second pass, so that equal values deviate from it by exactly 0.
Tensor exactMean(const Tensor& x, AxisSet axes, DType dtype);

// The sum of (x - centre)^2 is sum * scale^2. The scale is 1 unless squares would overflow or vanish,
// and always a power of two, so that one such line does not change how the others round.
struct Squares {
  Tensor sum;
  Tensor scale;
};

// A null centre is 0. A scale other than 1 is above half of `leastScale`.
Squares sumOfSquares(const Tensor& x, AxisSet axes, DType dtype, const Tensor* centre, double leastScale = 0);

// Folds kernel(x, first, second), where the last two have a value for each result.
Tensor foldMapped(const Tensor& x, AxisSet axes, const kernels::PerCompute<kernels::Reducer>& reducers,
                  const kernels::MapKernels& kernels, DType dtype, const Tensor* first,
                  const Tensor* second = nullptr);

Tensor largest(const Tensor& x, AxisSet axes, DType dtype);
Tensor sumOfExponentials(const Tensor& x, AxisSet axes, const Tensor& shift);

// Clamps a tensor of ours in place. NaN stays.
void clampInPlace(const Tensor& values, double low, double high);

}  // namespace ht
