#pragma once

#include <cstddef>

#include "base/function_ref.h"
#include "drivers/loop_nest.h"
#include "drivers/matrix.h"
#include "tensor/tensor.h"

namespace ht {

// Calls body(line of x, line of out, thread) for each line along `axis`, in parallel. A line is the first row
// of its matrix. The two tensors differ in shape along that axis at most.
void forEachLine(const Tensor& x, const Tensor& out, size_t axis, double nanosecondsPerElement,
                 FunctionRef<void(const Matrix&, const Matrix&, size_t)> body);

// The loops over every axis of both but one.
LoopNest loopsAround(size_t axis, const Tensor& x, const Tensor& out);

}  // namespace ht
