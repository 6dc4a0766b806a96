#pragma once

#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

namespace ht {

struct Interval {
  double low;
  double high;
};

struct Histogram {
  Tensor counts;
  Tensor edges;
};

// Equal bins over the finite values. Each holds its lower edge, and the last its upper one too.
Histogram histogram(const Tensor& x, int64_t bins, std::optional<Interval> range);

}  // namespace ht
