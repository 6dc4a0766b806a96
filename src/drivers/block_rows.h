#pragma once

#include <cstddef>

#include "drivers/row_source.h"
#include "tensor/quantized.h"

namespace ht {

// The rows of a QuantizedTensor, decoded a piece at a time.
class BlockRows final : public RowSource {
 public:
  explicit BlockRows(const QuantizedTensor& blocks) : blocks_(blocks) {}

  [[nodiscard]] const Matrix* matrix() const override { return nullptr; }
  void copy(const RowRange& range, const Matrix& to) const override;

 private:
  const QuantizedTensor& blocks_;
};

}  // namespace ht
