#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

namespace ht {

enum class Scan : uint8_t { kCumsum, kCumprod, kCummax, kCummin };

// Only sums and products take a dtype.
Tensor scan(Scan kind, const Tensor& x, size_t axis, std::optional<DType> dtype);

}  // namespace ht
