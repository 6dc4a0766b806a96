#pragma once

#include <cstddef>

#include "drivers/product.h"
#include "kernels/gemm_short.h"

// The product of a short batch, which reads the right factor once and never transposes it.
namespace ht {

// Working memory for one thread.
struct ShortSpace {
  static constexpr size_t kRows = 64;
  static constexpr size_t kColumns = 2048;

  kernels::ShortRow left[kRows];
  kernels::ShortStrips widened;
  float bias[kColumns];
  float totals[kRows * kColumns];
};

// Whether this is the quickest method for a product in float32.
bool suitsShort(const Product& product);

// For a product that it suits, of at most ShortSpace::kColumns.
void multiplyShort(const Product& product, ShortSpace& space);

}  // namespace ht
