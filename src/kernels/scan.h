#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"

// Running totals, in 64-bit types.
namespace ht::kernels {

// Down the columns of a dense block, in place. `totals` carry over between blocks, and so do `errors`, which
// only the compensated sum has.
using ScanKernel = void (*)(void* block, size_t rows, size_t columns, void* totals, double* errors);

extern const PerCompute<ScanKernel> kRunningSum, kCompensatedSum, kRunningProduct, kRunningLargest,
    kRunningSmallest;

// Along one line. The total is a float64, whose errors are too small to show in float32.
void runningSum(const float* values, float* sums, size_t count, double& total);

}  // namespace ht::kernels
