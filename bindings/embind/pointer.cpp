// Pointers, and C's memory functions on them.

#include "tensor/pointer.h"

#include <algorithm>
#include <cstring>

#include "bindings.h"
#include "drivers/codec.h"

namespace ht::bindings {
namespace {

using PointerClass = emscripten::class_<Pointer>;

template <int64_t Pointer::Cursor::* kField>
void bindField(const PointerClass& pointer, const char* getter, const char* setter) {
  method(pointer, getter, [](Pointer& p) -> double { return p.cursor.*kField; });
  method(pointer, setter, [](Pointer& p, double value) { p.cursor.*kField = integer(value); });
}

void bindCursor(const PointerClass& pointer) {
  function("nullPointer", [](double size) { return new Pointer(integer(size)); });
  function("allocatePointer",
           [](double count, double size) { return new Pointer(integer(count), integer(size)); });
  method(pointer, "alias", [](Pointer& p, double size) { return new Pointer(p, integer(size)); });
  method(pointer, "offsetBy", [](Pointer& p, double elements) {
    auto alias = std::make_unique<Pointer>(p);
    alias->advance(integer(elements));
    return alias.release();
  });
  method(pointer, "address", [](Pointer& p) -> double { return p.address(); });
  method(pointer, "setNull", [](Pointer& p) { p.setNull(); });
  bindField<&Pointer::Cursor::position>(pointer, "position", "setPosition");
  bindField<&Pointer::Cursor::limit>(pointer, "limit", "setLimit");
  bindField<&Pointer::Cursor::capacity>(pointer, "capacity", "setCapacity");
}

void bindOwnership(const PointerClass& pointer) {
  method(pointer, "isCollectable", [](Pointer& p) { return p.isCollectable(); });
  method(pointer, "awaitsSite", [](Pointer& p) { return p.storage() && p.storage()->awaitsSite(); });
  method(pointer, "setSite", [](Pointer& p, double site) { p.storage()->setSite(site); });

  method(pointer, "retain", [](Pointer& p) { p.retain(); });
  method(pointer, "releaseRetained", [](Pointer& p) { return p.releaseRetained(); });
  method(pointer, "referenceCount", [](Pointer& p) -> double { return p.referenceCount(); });
  method(pointer, "holdsLastReference", [](Pointer& p) { return p.holdsLastReference(); });
  method(pointer, "isFreed", [](Pointer& p) { return p.isFreed(); });
  method(pointer, "deallocate", [](Pointer& p) { p.deallocate(); });
  method(pointer, "reallocate",
         [](Pointer& p, double size) { return new Pointer(p.reallocate(integer(size))); });

  method(pointer, "watch", [](Pointer& p) { return addressOf(p.watch()); });
  function("takeFreedAddress", [] { return addressOf(takeFreedAddress()); });
}

// A pointer may be unaligned, so the element moves by memcpy.
double readElement(const Pointer& pointer, DType dtype) {
  uint64_t stored = 0;
  double value = 0;
  std::memcpy(&stored, pointer.bytes(byteSize(dtype)).data(), byteSize(dtype));
  convertRun(dtype, &stored, DType::kFloat64, &value, 1);
  return value;
}

void writeElement(const Pointer& pointer, DType dtype, double value) {
  uint64_t stored = 0;
  convertRun(DType::kFloat64, &value, dtype, &stored, 1);
  std::memcpy(pointer.bytes(byteSize(dtype)).data(), &stored, byteSize(dtype));
}

void bindAccess(const PointerClass& pointer) {
  method(pointer, "read", [](Pointer& p, double dtype) { return readElement(p, dtypeOf(int(dtype))); });
  method(pointer, "write",
         [](Pointer& p, double dtype, double value) { writeElement(p, dtypeOf(int(dtype)), value); });
  method(pointer, "remaining", [](Pointer& p) -> double { return p.remaining().size(); });
  method(pointer, "expose", [](Pointer& p, double elementBytes) {
    const double address = addressOf(p.remainingAligned(elementBytes).data());
    p.storage()->expose();
    return address;
  });
  method(pointer, "asTensor", [](Pointer& p, double dtype) { return p.asTensor(dtypeOf(int(dtype))); });

  method(pointer, "fill", [](Pointer& p, double byte, double size) {
    const auto span = p.bytes(integer(size));
    std::memset(span.data(), byte, span.size());
  });
  method(pointer, "copy", [](Pointer& p, Pointer& source, double size) {
    const auto target = p.bytes(integer(size));
    std::memmove(target.data(), source.bytes(integer(size)).data(), target.size());
  });
  method(pointer, "compare", [](Pointer& p, Pointer& other, double size) -> double {
    const auto first = p.bytes(integer(size));
    return std::clamp(std::memcmp(first.data(), other.bytes(integer(size)).data(), first.size()), -1, 1);
  });
  method(pointer, "find", [](Pointer& p, double byte, double size) -> Pointer* {
    const auto span = p.bytes(integer(size));
    const void* found = std::memchr(span.data(), byte, span.size());
    if (found == nullptr) return nullptr;
    auto alias = std::make_unique<Pointer>(p, 1);
    alias->advance(integer(addressOf(found)) - p.address());
    alias->cursor.position = 0;
    return alias.release();
  });
}

}  // namespace

void bindPointer(const TensorClass& tensor) {
  const PointerClass pointer("Pointer");
  method(tensor, "pointer", [](const Tensor& x) { return new Pointer(x); });
  bindCursor(pointer);
  bindOwnership(pointer);
  bindAccess(pointer);
}

}  // namespace ht::bindings
