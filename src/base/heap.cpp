#include "base/heap.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/sizes.h"

namespace ht {
namespace {

// Tensor data always leaves this much, so that handles, scratch and errors still fit when the heap is full.
constexpr int64_t kHeadroom = 16 << 20;

// The allocator's own arithmetic wraps for requests near 2^32.
constexpr int64_t kLargestBlock = (int64_t{1} << 32) - kHeadroom;

// Data is aligned within a padded block. aligned_alloc searches for more than it keeps, so a block that it
// gave is too small for the next request of the same size.
constexpr int64_t kCacheLine = 64;
constexpr int64_t kAlignedFrom = 1024;

// ASan's allocator does not choose by fit, so gaps would serve nothing there.
constexpr int64_t kLargeFrom = __has_feature(address_sanitizer) ? INT64_MAX : 16 << 20;
constexpr size_t kBytesPerGapByte = 64;

HeapAccounts accounts;
bool tracking = false;

std::vector<Usage>& sites() {
  static std::vector<Usage> usage;
  return usage;
}

void record(Usage& usage, int64_t bytes, int sign) {
  usage.bytes += sign * bytes;
  usage.count += sign;
}

// The compiler would otherwise assume success, and drop a block that is only freed again.
void* probe(size_t bytes) {
  void* volatile block = std::malloc(bytes);
  return block;
}

// malloc cuts from the smallest free stretch that fits. If a large block's were the only one once it is
// freed, the next handle would go there, and its successor would no longer fit. So it gets a gap beside it,
// unless there is one elsewhere.
void* allocateLarge(size_t bytes) {
  void* block = probe(bytes);
  if (block == nullptr) return nullptr;
  void* gap = probe(bytes / kBytesPerGapByte);
  if (reinterpret_cast<uintptr_t>(gap) - reinterpret_cast<uintptr_t>(block) - bytes <= kCacheLine) {
    // Behind the block, the gap would merge with the rest of the heap, and the next large block would fill
    // it.
    std::free(gap);
    std::free(block);
    gap = probe(bytes / kBytesPerGapByte);
    block = std::malloc(bytes);
  }
  std::free(gap);
  return block;
}

void* allocate(int64_t bytes) {
  if (bytes > kLargestBlock) return nullptr;
  if (bytes < kAlignedFrom) return std::malloc(std::max<int64_t>(bytes, 1));
  return bytes < kLargeFrom ? std::malloc(bytes + kCacheLine) : allocateLarge(bytes + kCacheLine);
}

// True at once unless the block reaches the top of the heap; then there must be room lower down.
bool leavesHeadroom(const std::byte* block, int64_t bytes) {
  const int64_t end = static_cast<int64_t>(reinterpret_cast<uintptr_t>(block)) + bytes;
  if (accounts.limit == 0 || end <= accounts.limit - kHeadroom) return true;
  void* room = probe(kHeadroom);
  const bool found = room != nullptr;
  std::free(room);
  return found;
}

[[noreturn]] void failOutOfMemory(int64_t request) {
  fail(ErrorCode::kOutOfMemory, {"cannot allocate ", request, " bytes: ", accounts.live.bytes,
                                 " are in use and the heap's limit is ", accounts.limit, kHowToFree});
}

int64_t admit(int64_t bytes, Storage::Kind kind) {
  if (kind == Storage::Kind::kData && accounts.maxBytes > 0 &&
      bytes > accounts.maxBytes - accounts.live.bytes) {
    fail(ErrorCode::kOutOfMemory, {"cannot allocate ", bytes, " bytes: ", accounts.live.bytes,
                                   " are in use and maxBytes is ", accounts.maxBytes, kHowToFree});
  }
  return bytes;
}

}  // namespace

const HeapAccounts& heapAccounts() { return accounts; }

void configureHeap(int64_t maxBytes, int64_t limit) {
  accounts.maxBytes = maxBytes;
  accounts.limit = limit;
}

void trackAllocations(bool on) { tracking = on; }

Usage siteUsage(size_t site) { return site < sites().size() ? sites()[site] : Usage{}; }

Scratch::Scratch(int64_t bytes) : block_(allocate(bytes)), data_(block_.get()) {
  if (!block_) failOutOfMemory(bytes);
  if (bytes < kAlignedFrom) return;
  const size_t before = (0 - reinterpret_cast<uintptr_t>(data_)) % kCacheLine;
  data_ = data() + before;
  ASAN_POISON_MEMORY_REGION(block_.get(), before);
  ASAN_POISON_MEMORY_REGION(offsetBy(data(), bytes), kCacheLine - before);
}

Storage::Storage(int64_t bytes, Kind kind) : block_(admit(bytes, kind)), bytes_(bytes), kind_(kind) {
  if (kind == Kind::kScratch) return;
  if (!leavesHeadroom(data(), bytes)) failOutOfMemory(bytes);
  record(accounts.live, bytes, 1);
  accounts.peakBytes = std::max(accounts.peakBytes, accounts.live.bytes);
  if (tracking) site_ = kAwaitsSite;
}

Storage::~Storage() {
  if (kind_ == Kind::kData) record(accounts.live, bytes_, -1);
  if (site_ < kAwaitsSite) record(sites()[site_], bytes_, -1);
}

void Storage::setSite(size_t site) {
  if (site >= sites().size()) sites().resize(site + 1);
  site_ = site;
  record(sites()[site], bytes_, 1);
}

}  // namespace ht
