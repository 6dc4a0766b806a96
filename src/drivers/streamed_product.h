#pragma once

#include <cstddef>

#include "drivers/product.h"

// The product of a few rows, which reads the right factor once, as it is stored.
namespace ht {

// Working memory for one thread.
struct StreamedSpace {
  static constexpr size_t kDepth = 8192;
  static constexpr size_t kColumns = 4096;

  float left[kMostStreamedRows][kDepth];
  float widened[4 * kDepth];
  float partial[kColumns];
  float totals[kMostStreamedRows][kColumns];
};

// At most kMostStreamedRows by StreamedSpace::kColumns.
void multiplyStreamed(const Product& product, StreamedSpace& space);

}  // namespace ht
