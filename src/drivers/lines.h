#pragma once

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "drivers/matrix.h"
#include "tensor/tensor.h"

namespace ht {

// Calls body(line of x, line of out, scratch) for each line along `axis`, in parallel. A line is the first
// row of its matrix. The two tensors differ in shape along that axis at most. Each line that is being worked
// on has `scratchBytes` to itself.
using LineBody = FunctionRef<void(const Matrix&, const Matrix&, std::byte*)>;
void forEachLine(const Tensor& x, const Tensor& out, size_t axis, double nanosecondsPerElement, LineBody body,
                 int64_t scratchBytes = 0);

// Calls body(lines of x, lines of out, their number) for up to `widest` neighbouring lines at a time, in
// parallel. Each is a column of its matrix. The two tensors have one shape.
void forEachBundle(const Tensor& x, const Tensor& out, size_t axis, size_t widest,
                   double nanosecondsPerElement,
                   FunctionRef<void(const Matrix&, const Matrix&, size_t)> body);

// Lines whose statistics are worth holding at once: they fit the cache, and are enough to share among
// threads.
inline constexpr size_t kSlabLines = size_t{1} << 17;

// Calls body(part of x, part of out) for parts of at most kSlabLines whole lines along `axes`, one after
// another. The two tensors differ in shape along those axes at most.
void forEachSlab(const Tensor& x, const Tensor& out, AxisSet axes,
                 FunctionRef<void(const Tensor&, const Tensor&)> body);

}  // namespace ht
