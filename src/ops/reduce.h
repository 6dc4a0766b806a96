#pragma once

#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

namespace ht {

enum class Reduction : uint8_t {
  kSum,
  kProd,
  kMean,
  kMax,
  kMin,
  kAll,
  kAny,
  kNorm,
  kLogSumExp,
  kVariance,
  kStd,
  kArgMax,
  kArgMin,
};

struct ReduceOptions {
  bool keepDims = false;
  std::optional<DType> dtype = std::nullopt;
  double ddof = 0;
  bool skipNaN = false;  // For sums, means, extremes and deviations.
};

// For the two arg reductions, `axes` is one axis or all of them.
Tensor reduce(Reduction reduction, const Tensor& x, AxisSet axes, const ReduceOptions& options = {});

// The dtype of a sum or product, unless one is asked for.
DType totalType(const Tensor& x, std::optional<DType> asked);

// The dtype of a mean and its like, unless a float is asked for.
DType statisticType(const Tensor& x, std::optional<DType> asked = std::nullopt);

// Indices are int32.
void requireIndexable(int64_t length, const Tensor& x);

}  // namespace ht
