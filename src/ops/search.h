#pragma once

#include <cstdint>
#include <span>

#include "ops/order.h"
#include "tensor/quantized.h"
#include "tensor/tensor.h"

namespace ht {

enum class Metric : uint8_t { kDot, kCosine, kL2, kHamming };

// Whether the smallest score is the best.
constexpr bool isDistance(Metric metric) { return metric == Metric::kL2 || metric == Metric::kHamming; }

// The k nearest of [n, d] rows to [d] or [q, d] queries, best first. The mask may be null.
Ranked search(const Tensor& rows, const Tensor& queries, uint64_t k, Metric metric, const Tensor* mask);
Ranked searchQuantized(const QuantizedTensor& rows, const Tensor& queries, uint64_t k, Metric metric,
                       const Tensor* mask);

// The same of several tables, as if they were one. `scales` has a factor for each row of each. With `signs`,
// the tables hold packed bits that stand for 1 and -1.
Ranked searchTables(std::span<const Tensor* const> tables, const Tensor& queries, uint64_t k, Metric metric,
                    const Tensor* mask, bool isScaled, std::span<const Tensor* const> scales, bool signs);

}  // namespace ht
