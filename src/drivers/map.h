#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>

#include "base/function_ref.h"
#include "drivers/matrix.h"
#include "kernels/kernel.h"
#include "tensor/tensor.h"

// The elementwise driver. It owns broadcasting, merged axes, strides, staging and threads.
namespace ht {

using kernels::kCheap;
using kernels::kCostly;

// Cuts [0, count) into pieces and runs body(start, length) on each, in parallel.
void parallelPieces(size_t count, size_t piece, double nanosecondsEach,
                    FunctionRef<void(size_t, size_t)> body);

// Covers the first operand, to which the others broadcast, with tiles: body(one matrix per operand, rows,
// columns).
using TileBody = FunctionRef<void(const Matrix*, size_t, size_t)>;
void forEachTile(std::span<const Tensor* const> operands, double cost, TileBody body);

// A tensor, and the dtype in which a kernel reads or writes it.
struct Staged {
  const Tensor& tensor;
  DType dtype;
};

// The inputs broadcast to `out` and do not overlap it.
void map(kernels::MapKernel kernel, Staged out, std::initializer_list<Staged> inputs, double cost = kCheap);

// The same, where any input may be `out` itself. Results are rounded to `result` on their way.
void mapInto(kernels::MapKernel kernel, Staged out, DType result, std::initializer_list<Staged> inputs,
             double cost);

}  // namespace ht
