#include "base/heap.h"

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace ht {
namespace {

// Tensor data always leaves this much, so that handles, scratch and errors still fit when the heap is full.
constexpr int64_t kHeadroom = 16 << 20;

// The allocator's own arithmetic wraps for requests near 2^32.
constexpr int64_t kLargestBlock = (int64_t{1} << 32) - kHeadroom;

// Aligning to a cache line makes allocation slower, which only small blocks notice.
constexpr int64_t kCacheLine = 64;
constexpr int64_t kAlignedFrom = 1024;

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

void* allocate(int64_t bytes) {
  if (bytes > kLargestBlock) return nullptr;
  if (bytes < kAlignedFrom) return std::malloc(std::max<int64_t>(bytes, 1));
  return std::aligned_alloc(kCacheLine, (bytes + kCacheLine - 1) / kCacheLine * kCacheLine);
}

// True at once unless the block reaches the top of the heap; then there must be room lower down.
bool leavesHeadroom(const std::byte* block, int64_t bytes) {
  const int64_t end = static_cast<int64_t>(reinterpret_cast<uintptr_t>(block)) + bytes;
  if (accounts.limit == 0 || end <= accounts.limit - kHeadroom) return true;
  void* volatile probe = std::malloc(kHeadroom);  // volatile, or the compiler assumes success
  const bool found = probe != nullptr;
  std::free(probe);
  return found;
}

int64_t admit(int64_t bytes, Storage::Kind kind) {
  if (kind == Storage::Kind::kData && accounts.maxBytes > 0 &&
      bytes > accounts.maxBytes - accounts.live.bytes) {
    fail(ErrorCode::kOutOfMemory, {"cannot allocate ", bytes, " bytes: ", accounts.live.bytes,
                                   " are in use and maxBytes is ", accounts.maxBytes});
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

void failOutOfMemory(int64_t request) {
  fail(ErrorCode::kOutOfMemory, {"cannot allocate ", request, " bytes: ", accounts.live.bytes,
                                 " are in use and the heap's limit is ", accounts.limit});
}

Scratch::Scratch(int64_t bytes) : block_(allocate(bytes)) {
  if (!block_) failOutOfMemory(bytes);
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
