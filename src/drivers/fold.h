#pragma once

#include <cstddef>

#include "kernels/reduce.h"
#include "tensor/tensor.h"

// The reduction driver. It owns merged axes, strides, staging, pairwise order and threads.
namespace ht {

// What is done to each element before it is folded.
struct Prelude {
  kernels::MapKernel kernel = nullptr;  // Of (x, first, second).
  DType dtype = DType::kFloat32;        // In which it reads all three.
  const Tensor* first = nullptr;        // One value per result, row-major, of `dtype`.
  const Tensor* second = nullptr;
  // The kernel is kPositionOf, along the one folded axis, and the fold keeps the least.
  bool positions = false;
};

struct Fold {
  const kernels::PerCompute<kernels::Reducer>& reducers;
  DType dtype;          // The compute type of the totals.
  double identity = 0;  // The result over no elements.
  Prelude prelude{};
};

// Gives a row-major tensor of the fold's dtype, with the folded axes kept at size 1.
Tensor fold(const Tensor& x, AxisSet axes, const Fold& how);

int64_t foldedCount(const Tensor& x, AxisSet axes);
Dims foldedShape(const Tensor& x, AxisSet axes);

}  // namespace ht
