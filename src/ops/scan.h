#pragma once

#include <cstddef>
#include <optional>

#include "tensor/tensor.h"

namespace ht {

Tensor cumsum(const Tensor& x, size_t axis, std::optional<DType> dtype);

}  // namespace ht
