#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace ht {

// The filters apply in this order.
struct SampleOptions {
  double temperature = 1;  // 0 picks the first of the largest.
  uint64_t topK = 0;       // 0 keeps all.
  double topP = 1;
  double minP = 0;
  uint64_t seed = 0;
};

// Draws an int32 index from the softmax of each line of the last axis.
Tensor sample(const Tensor& logits, SampleOptions options);

}  // namespace ht
