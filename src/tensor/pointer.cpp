#include "tensor/pointer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/sizes.h"
#include "tensor/snapshot.h"

namespace ht {
namespace {

const void* freedAddress = nullptr;

int64_t addressOf(const std::byte* data) { return static_cast<int64_t>(reinterpret_cast<uintptr_t>(data)); }

std::shared_ptr<Storage> allocateZeroed(int64_t count, int64_t elementBytes) {
  const int64_t bytes = checkedProduct(count, elementBytes).value_or(INT64_MAX);
  auto storage = std::make_shared<Storage>(bytes, Storage::Kind::kData);
  std::memset(storage->data(), 0, storage->bytes());
  return storage;
}

}  // namespace

// What pointers attach to a storage. It outlasts them if a tensor holds the storage too.
struct Pointer::Notes final : Storage::Attachment {
  std::weak_ptr<Claim> claim;
  const void* watchedAddress = nullptr;

  static Notes& of(Storage& storage) {
    if (!storage.attachment) storage.attachment = std::make_unique<Notes>();
    return static_cast<Notes&>(*storage.attachment);
  }

  ~Notes() override {
    if (watchedAddress != nullptr) freedAddress = watchedAddress;
  }
};

const void* takeFreedAddress() { return std::exchange(freedAddress, nullptr); }

Pointer::Pointer(const std::shared_ptr<Storage>& storage, int64_t elementBytes)
    : claim_(Notes::of(*storage).claim.lock()), elementBytes_(elementBytes) {
  if (!claim_) Notes::of(*storage).claim = claim_ = std::make_shared<Claim>(Claim{.storage = storage});
}

Pointer::Pointer(int64_t count, int64_t elementBytes)
    : Pointer(allocateZeroed(count, elementBytes), elementBytes) {
  window_ = {.begin = 0, .end = count * elementBytes, .origin = 0};
  cursor.limit = cursor.capacity = count;
}

Pointer::Pointer(const Tensor& tensor) : Pointer(tensor.storage(), 1) {
  tensor.requireWritable();
  tensor.requireContiguous();
  const int64_t begin = addressOf(tensor.data()) - addressOf(storage()->data());
  cursor.limit = cursor.capacity = int64_t(tensor.size()) * int64_t(byteSize(tensor.dtype()));
  window_ = {.begin = begin, .end = begin + cursor.limit, .origin = begin};
}

Pointer::Pointer(const Pointer& other, int64_t elementBytes)
    : claim_(other.claim_), elementBytes_(elementBytes) {
  // A position inside one of the new elements moves the address, so that it stays on its byte.
  const int64_t spare = other.cursor.position * other.elementBytes_ % elementBytes;
  const auto rescale = [&](int64_t count) { return ((count * other.elementBytes_) - spare) / elementBytes; };
  cursor = {rescale(other.cursor.position), rescale(other.cursor.limit), rescale(other.cursor.capacity)};
  window_ = other.window_;
  if (window_) window_->origin += spare;
}

Pointer::~Pointer() {
  if (claim_) claim_->retained -= retained_;
}

int64_t Pointer::address() const {
  return window_ && !isFreed() ? addressOf(storage()->data()) + window_->origin : 0;
}

const Pointer::Window& Pointer::window() const {
  if (isFreed()) fail(ErrorCode::kDisposed, {"the pointer's memory has been deallocated"});
  if (!window_) fail(ErrorCode::kIndex, {"the pointer is null"});
  return *window_;
}

void Pointer::advance(int64_t elements) {
  const auto [begin, end, origin] = window();
  const int64_t moved = origin + (elements * elementBytes_);
  if (moved < begin || moved > end) {
    fail(ErrorCode::kIndex, {"byte ", moved - begin, " is outside the ", end - begin, " that are allocated"});
  }
  window_ = {.begin = begin, .end = end, .origin = moved};
  cursor.limit = std::max<int64_t>(cursor.limit - elements, 0);
  cursor.capacity = std::max<int64_t>(cursor.capacity - elements, 0);
}

std::span<std::byte> Pointer::bytes(int64_t count) const {
  const auto [begin, end, origin] = window();
  if (count < 0 || count > (cursor.limit - cursor.position) * elementBytes_) {
    fail(ErrorCode::kIndex,
         {count, " bytes from position ", cursor.position, " pass the limit, ", cursor.limit});
  }
  const int64_t start = origin + (cursor.position * elementBytes_);
  if (start < begin || start + count > end) {
    fail(ErrorCode::kIndex, {count, " bytes from byte ", start - begin, " are outside the ", end - begin,
                             " that are allocated"});
  }
  return {offsetBy(storage()->data(), start), static_cast<size_t>(count)};
}

std::span<std::byte> Pointer::writableBytes(int64_t count) const {
  const std::span<std::byte> span = bytes(count);
  if (Snapshot::anySharesStorage())
    Snapshot::prepareWrite({claim_->storage, span.data(), DType::kUint8, {count}});
  return span;
}

std::span<std::byte> Pointer::remaining() const {
  return bytes(std::max<int64_t>(cursor.limit - cursor.position, 0) * elementBytes_);
}

std::span<std::byte> Pointer::remainingAligned(size_t elementBytes) const {
  const std::span<std::byte> span = remaining();
  if (reinterpret_cast<uintptr_t>(span.data()) % elementBytes != 0) {
    fail(ErrorCode::kArgument,
         {"address ", addressOf(span.data()), " is not a multiple of ", int64_t(elementBytes)});
  }
  return span;
}

Tensor Pointer::asTensor(DType dtype) const {
  const std::span<std::byte> span = remainingAligned(byteSize(dtype));
  return {claim_->storage, span.data(), dtype, {static_cast<int64_t>(span.size() / byteSize(dtype))}};
}

void Pointer::retain() {
  if (!claim_) return;
  ++retained_;
  ++claim_->retained;
}

bool Pointer::releaseRetained() {
  if (retained_ == 0 || isFreed()) return false;
  --retained_;
  --claim_->retained;
  return true;
}

int64_t Pointer::referenceCount() const {
  return storage() != nullptr ? claim_.use_count() + claim_->retained : -1;
}

bool Pointer::holdsLastReference() const { return referenceCount() == 1 && claim_->storage.use_count() == 1; }

bool Pointer::isCollectable() const {
  return storage() == nullptr || claim_.use_count() > 1 || ht::isCollectable(claim_->storage);
}

const void* Pointer::watch() const {
  if (storage() == nullptr) return nullptr;
  return Notes::of(*storage()).watchedAddress = storage()->data();
}

void Pointer::requireUnshared() const {
  if (claim_->storage.use_count() > 1) {
    fail(ErrorCode::kArgument, {"a tensor shares this memory; dispose of it first, or use close()"});
  }
}

void Pointer::deallocate() const {
  if (!claim_) return;
  requireUnshared();
  claim_->storage.reset();
}

Pointer Pointer::reallocate(int64_t size) const {
  const auto [begin, end, origin] = window();
  requireUnshared();
  Pointer moved(size, 1);
  const int64_t start = std::clamp(origin, begin, end);
  std::memcpy(moved.storage()->data(), offsetBy(storage()->data(), start), std::min(size, end - start));
  deallocate();
  return moved;
}

}  // namespace ht
