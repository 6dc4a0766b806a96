#pragma once

#include <cstddef>
#include <cstdint>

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

}  // namespace ht
