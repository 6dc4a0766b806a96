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
  void packLeft(const RowRange& range, DType compute, std::byte* tiles, std::byte* spare) const override;
  void packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const override;

 private:
  using Pack = void (MatrixRows::*)(const RowRange&, DType, std::byte*, std::byte*) const;
  void packDecoded(Pack pack, const RowRange& range, DType compute, std::byte* packed,
                   std::byte* spare) const;

  const QuantizedTensor& blocks_;
};

}  // namespace ht
