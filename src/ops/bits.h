#pragma once

#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

// NumPy's packbits and unpackbits, along the last axis.
namespace ht {

Tensor packBits(const Tensor& x);

// A negative count leaves that many bits off the end, and one beyond the last bit adds zeros.
Tensor unpackBits(const Tensor& x, std::optional<int64_t> count);

}  // namespace ht
