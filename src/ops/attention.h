#pragma once

#include <optional>

#include "tensor/tensor.h"

namespace ht {

struct AttentionOptions {
  const Tensor* mask = nullptr;
  const Tensor* bias = nullptr;
  bool causal = false;
  std::optional<double> scale;  // 1 / sqrt(size) if empty.
};

// softmax(q k^T * scale + bias) v, on [batch, heads, length, size].
Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options);

}  // namespace ht
