#pragma once

#include <cstdint>

#include "ops/order.h"
#include "tensor/quantized.h"
#include "tensor/tensor.h"

namespace ht {

enum class Metric : uint8_t { kDot, kCosine, kL2, kHamming };

// Whether the smallest score is the best.
constexpr bool isDistance(Metric metric) { return metric == Metric::kL2 || metric == Metric::kHamming; }

// The k nearest of [n, d] rows to [d] or [q, d] queries, best first. The mask may be null.
Ranked search(const Tensor& rows, const Tensor& queries, int64_t k, Metric metric, const Tensor* mask);
Ranked search(const QuantizedTensor& rows, const Tensor& queries, int64_t k, Metric metric,
              const Tensor* mask);

}  // namespace ht
