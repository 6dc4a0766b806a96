#pragma once

#include <cstddef>

#include "drivers/matrix.h"
#include "tensor/quantized.h"

namespace ht {

// out[i][j] = bias[j] + the dot product of row i of `x` and row j of `weight`. None of the sizes is 0.
struct QuantizedProduct {
  Matrix x;
  const QuantizedTensor& weight;
  Matrix bias;  // One row; null data is none.
  Matrix out;   // Dense.
  size_t rows;

  [[nodiscard]] QuantizedProduct part(size_t row, size_t partRows) const {
    return {.x = x.at(row, 0), .weight = weight, .bias = bias, .out = out.at(row, 0), .rows = partRows};
  }
};

// These share the work out among the threads. The first is the float product of the decoded weights.
void multiplyDecoded(const QuantizedProduct& product, DType compute);

// For a format with integer kernels. Rows that are not finite, or of extreme size, are decoded in float64.
void multiplyRounded(const QuantizedProduct& product);

}  // namespace ht
