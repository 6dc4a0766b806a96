#pragma once

#include "drivers/quantized_product.h"

namespace ht {

// Rounds the rows of `x` to integers and multiplies them by the codes, shared out among the threads. The
// weight's format has integer kernels. Rows that are not finite, or of extreme size, go to multiplyDecoded in
// float64.
void multiplyRounded(const QuantizedProduct& product);

}  // namespace ht
