#pragma once

#include <cstddef>
#include <memory>

#include "base/heap.h"
#include "tensor/block_format.h"
#include "tensor/dims.h"

namespace ht {

// Rows of whole blocks along the last axis. Copying one makes another handle. drivers/blocks.h knows how the
// bytes are laid out.
class QuantizedTensor {
 public:
  // Uninitialised.
  QuantizedTensor(BlockFormat format, Dims shape);

  [[nodiscard]] BlockFormat format() const { return format_; }
  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t blockCount() const { return size_ / facts(format_).values; }
  [[nodiscard]] const std::shared_ptr<Storage>& storage() const { return storage_; }
  [[nodiscard]] bool isCollectable() const { return ht::isCollectable(storage_); }

  // These three need a size above 0.
  [[nodiscard]] size_t rowLength() const { return static_cast<size_t>(shape_.back()); }
  [[nodiscard]] size_t rowCount() const { return size_ / rowLength(); }
  [[nodiscard]] size_t blocksInRow() const { return rowLength() / facts(format_).values; }

 private:
  BlockFormat format_;
  Dims shape_;
  size_t size_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace ht
