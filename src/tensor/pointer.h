#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "base/heap.h"
#include "tensor/tensor.h"

namespace ht {

// A cursor over storage, after JavaCPP's Pointer. Position, limit and capacity count elements and may hold
// anything: it is each access that is checked, against the limit and against the memory that was allocated.
// Each object holds one reference, and a copy is an alias.
class Pointer {
 public:
  struct Cursor {
    int64_t position = 0;
    int64_t limit = 0;
    int64_t capacity = 0;
  };

  // A null pointer.
  explicit Pointer(int64_t elementBytes) : elementBytes_(elementBytes) {}

  // New, zeroed storage.
  Pointer(int64_t count, int64_t elementBytes);

  // The bytes of a contiguous tensor, and none of the storage around them.
  explicit Pointer(const Tensor& tensor);

  // An alias on the same byte, with the cursor rescaled.
  Pointer(const Pointer& other, int64_t elementBytes);
  Pointer(const Pointer& other) : Pointer(other, other.elementBytes_) {}
  Pointer& operator=(const Pointer&) = delete;
  ~Pointer();

  Cursor cursor;

  [[nodiscard]] int64_t elementBytes() const { return elementBytes_; }

  // Null for a pointer that never had any, and once it is freed.
  [[nodiscard]] Storage* storage() const { return claim_ ? claim_->storage.get() : nullptr; }

  // Of element 0. It is 0 for a null pointer, and once the storage is freed.
  [[nodiscard]] int64_t address() const;

  // The reference stays, so this frees nothing.
  void setNull() { window_.reset(); }

  // Moves the address by whole elements, within the allocation. Limit and capacity keep their places.
  void advance(int64_t elements);

  // `count` bytes from the position on.
  [[nodiscard]] std::span<std::byte> bytes(int64_t count) const;

  // The same, for writing.
  [[nodiscard]] std::span<std::byte> writableBytes(int64_t count) const;

  // The bytes from the position to the limit.
  [[nodiscard]] std::span<std::byte> remaining() const;

  // The same, if they can be read in place as elements of this size.
  [[nodiscard]] std::span<std::byte> remainingAligned(size_t elementBytes) const;

  // A vector from the position to the limit, on the same storage.
  [[nodiscard]] Tensor asTensor(DType dtype) const;

  void retain();

  // Gives back one that retain() took. Returns false if only the object's own reference is left.
  bool releaseRetained();

  // Over all aliases; -1 with no storage.
  [[nodiscard]] int64_t referenceCount() const;

  // Whether the storage would go with one more release.
  [[nodiscard]] bool holdsLastReference() const;

  // Whether garbage collection may drop this pointer: not if it is the last hold on exposed storage.
  [[nodiscard]] bool isCollectable() const;

  [[nodiscard]] bool isFreed() const { return claim_ && !claim_->storage; }

  // From now on takeFreedAddress() tells when the storage has gone. Returns the address that it will give, or
  // null if there is no storage.
  [[nodiscard]] const void* watch() const;

  // Frees the storage under every alias. Fails if a tensor shares it.
  void deallocate() const;

  // A byte pointer on new storage that begins as this one does. Only then is this one deallocated.
  [[nodiscard]] Pointer reallocate(int64_t size) const;

 private:
  // Byte offsets in the storage.
  struct Window {
    int64_t begin;
    int64_t end;
    int64_t origin;  // Element 0.
  };

  // The one reference to a storage that all of its pointers share, so that any of them can free it.
  struct Claim {
    std::shared_ptr<Storage> storage;
    int64_t retained = 0;  // The references that retain() has added to the pointers' own.
  };
  struct Notes;

  Pointer(const std::shared_ptr<Storage>& storage, int64_t elementBytes);

  [[nodiscard]] const Window& window() const;
  void requireUnshared() const;

  std::shared_ptr<Claim> claim_;
  std::optional<Window> window_;
  int64_t elementBytes_;
  int64_t retained_ = 0;
};

// The watched storage that has been freed since the last call, or null. Releasing a handle frees at most one.
const void* takeFreedAddress();

}  // namespace ht
