// Pointers, and C's memory functions on them. Sizes are in bytes, and the cursor in elements.

#include "tensor/pointer.h"

#include <algorithm>
#include <cstring>

#include "drivers/codec.h"
#include "registry.h"

namespace ht::bindings {
namespace {

void bindCursor() {
  function("nullPointer", {"elementBytes"}, [](uint64_t elementBytes) { return Pointer(elementBytes); });
  function("allocatePointer", {"the count", "elementBytes"},
           [](uint64_t count, uint64_t elementBytes) { return Pointer(count, elementBytes); });
  method("pointer", {}, [](const Tensor& x) { return Pointer(x); });
  method("alias", {"elementBytes"},
         [](const Pointer& p, uint64_t elementBytes) { return Pointer(p, elementBytes); });
  method("offsetBy", {"the offset"}, [](const Pointer& p, int64_t elements) {
    Pointer alias(p);
    alias.advance(elements);
    return alias;
  });
  method("atByte", {"offset"}, [](const Pointer& p, uint64_t offset) {
    Pointer alias(p, 1);
    alias.advance(alias.cursor.position + offset);
    alias.cursor.position = 0;
    return alias;
  });
  method("address", {}, [](const Pointer& p) { return p.address(); });
  method("setNull", {}, [](Pointer& p) { p.setNull(); });
  method("position", {}, [](const Pointer& p) { return p.cursor.position; });
  method("limit", {}, [](const Pointer& p) { return p.cursor.limit; });
  method("capacity", {}, [](const Pointer& p) { return p.cursor.capacity; });
  method("setPosition", {"the position"}, [](Pointer& p, int64_t position) { p.cursor.position = position; });
  method("setLimit", {"the limit"}, [](Pointer& p, uint64_t limit) { p.cursor.limit = limit; });
  method("setCapacity", {"the capacity"},
         [](Pointer& p, uint64_t capacity) { p.cursor.capacity = capacity; });
}

void bindOwnership() {
  method("retain", {}, [](Pointer& p) { p.retain(); });
  method("referenceCount", {}, [](const Pointer& p) { return p.referenceCount(); });
  method("holdsLastReference", {}, [](const Pointer& p) { return p.holdsLastReference(); });
  method("isFreed", {}, [](const Pointer& p) { return p.isFreed(); });
  method("deallocate", {}, [](const Pointer& p) { p.deallocate(); });
  method("reallocate", {"the size"}, [](const Pointer& p, uint64_t size) { return p.reallocate(size); });
  method("watch", {}, [](const Pointer& p) { return addressOf(p.watch()); });
}

// A pointer may be unaligned, so the element moves by memcpy.
double readElement(const Pointer& pointer, DType dtype) {
  uint64_t stored = 0;
  double value = 0;
  std::memcpy(&stored, pointer.bytes(byteSize(dtype)).data(), byteSize(dtype));
  convertRun(dtype, &stored, DType::kFloat64, &value, 1);
  return value;
}

void writeElement(const Pointer& pointer, DType dtype, Scalar number) {
  uint64_t stored = 0;
  convertRun(DType::kFloat64, &number.value, dtype, &stored, 1);
  std::memcpy(pointer.writableBytes(byteSize(dtype)).data(), &stored, byteSize(dtype));
}

// How far from the position the byte first stands, or -1.
int64_t find(const Pointer& pointer, uint64_t byte, uint64_t size) {
  const auto span = pointer.bytes(size);
  const void* found = std::memchr(span.data(), byte, span.size());
  return found != nullptr ? addressOf(found) - addressOf(span.data()) : -1;
}

void bindAccess() {
  method<readElement>("read", {"dtype"});
  method<writeElement>("write", {"dtype", "the value"});
  method("remaining", {}, [](const Pointer& p) { return p.remaining().size(); });
  method("expose", {"elementBytes"}, [](const Pointer& p, uint64_t elementBytes) {
    const double address = addressOf(p.writableBytes(p.remainingAligned(elementBytes).size()).data());
    p.storage()->expose();
    return address;
  });
  method("asTensor", {"dtype"}, [](const Pointer& p, DType dtype) { return p.asTensor(dtype); });

  method("fill", {"the byte", "the size"}, [](const Pointer& p, uint64_t byte, uint64_t size) {
    const auto span = p.writableBytes(size);
    std::memset(span.data(), byte, span.size());
  });
  method("copy", {"the source", "the size"}, [](const Pointer& p, const Pointer& source, uint64_t size) {
    const auto target = p.writableBytes(size);
    std::memmove(target.data(), source.bytes(size).data(), target.size());
  });
  method("compare", {"the other", "the size"}, [](const Pointer& p, const Pointer& other, uint64_t size) {
    const auto first = p.bytes(size);
    return std::clamp(std::memcmp(first.data(), other.bytes(size).data(), first.size()), -1, 1);
  });
  method<find>("find", {"the byte", "the size"});
}

}  // namespace

void bindPointer() {
  bindCursor();
  bindOwnership();
  bindAccess();
}

}  // namespace ht::bindings
