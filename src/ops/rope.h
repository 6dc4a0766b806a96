#pragma once

#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

namespace ht {

struct RopeOptions {
  const Tensor* positions = nullptr;    // If null, they count from `offset` along axis -2.
  const Tensor* frequencies = nullptr;  // If null, that of pair i is base^(-2i / dimensions).
  double offset = 0;
  double base = 0;
  std::optional<int64_t> dimensions;  // The whole last axis if empty.
  bool interleaved = false;
};

// Rotary position embedding: turns each pair by its row's position times its own frequency.
Tensor rope(const Tensor& x, const RopeOptions& options);

}  // namespace ht
