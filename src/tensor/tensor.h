#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/heap.h"
#include "tensor/dims.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"

namespace ht {

// Positions within a tensor fit a size_t. Only a broadcast view could hold more.
inline constexpr int64_t kMaxElements = UINT32_MAX;

// A strided window on shared storage. Copying one makes another handle; const does not extend to the
// elements.
class Tensor {
 public:
  // Row-major and uninitialised. `extraBytes` follow the elements in the same storage.
  Tensor(DType dtype, Dims shape, Storage::Kind kind = Storage::Kind::kData, int64_t extraBytes = 0);

  // Row-major over existing storage, starting at `data`. The caller has checked that it fits.
  Tensor(std::shared_ptr<Storage> storage, std::byte* data, DType dtype, Dims shape);

  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(const Tensor& other);
  Tensor& operator=(Tensor&& other) noexcept;
  ~Tensor();

  // The same storage under another layout, `offset` elements on. The caller keeps it within this one.
  [[nodiscard]] Tensor view(Dims shape, Dims strides, int64_t offset = 0) const;
  [[nodiscard]] Tensor viewAs(DType dtype) const;
  [[nodiscard]] Tensor readOnly() const;

  // The same layout over a copy of the bytes that it spans. It must hold numbers, and at least one.
  [[nodiscard]] Tensor unshared() const;

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] const Dims& strides() const { return strides_; }
  [[nodiscard]] size_t rank() const { return shape_.size(); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const std::shared_ptr<Storage>& storage() const { return storage_; }

  // The element whose coordinates are all 0.
  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(data_);
  }

  // The stride of an axis in bytes, as offsetBy() takes it.
  [[nodiscard]] size_t step(size_t axis) const {
    return static_cast<size_t>(strides_[axis]) * byteSize(dtype_);
  }

  [[nodiscard]] bool isCollectable() const { return ht::isCollectable(storage_); }
  [[nodiscard]] bool isContiguous() const;

  // True if the byte ranges that the two span meet, even if they interleave without sharing an element.
  [[nodiscard]] bool mayOverlap(const Tensor& other) const;

  void requireNumeric() const;
  void requireWritable() const;  // Comes before every write in place, since it also saves any Snapshot.
  void requireContiguous() const;

 private:
  Tensor(const Tensor& source, Dims&& shape, Dims&& strides, size_t size);

  std::shared_ptr<Storage> storage_;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  DType dtype_;
  bool readOnly_ = false;
  Dims shape_;
  Dims strides_;
};

// An element of a string tensor. The bytes lie after the elements, in the same storage.
struct Text {
  uint32_t address;
  uint32_t length;
};

}  // namespace ht
