#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/reduce.h"
#include "tensor/tensor.h"

namespace ht {

struct Ranked {
  Tensor values;
  Tensor indices;
};

// All three are stable and put NaN last.
Tensor argSort(const Tensor& x, size_t axis, bool descending);
Tensor sort(const Tensor& x, size_t axis, bool descending);
Ranked topK(const Tensor& x, int64_t k, size_t axis, bool largest);

// The axes of `q` come first in the result.
Tensor quantile(const Tensor& x, const Tensor& q, AxisSet axes, const ReduceOptions& options);

// Where each value would go to keep the order: before its equals, or past them.
Tensor searchSorted(const Tensor& sorted, const Tensor& values, bool pastEquals);

}  // namespace ht
