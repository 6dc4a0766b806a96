#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace ht {

struct Usage {
  int64_t bytes = 0;
  int64_t count = 0;
};

struct HeapAccounts {
  Usage live;
  int64_t peakBytes = 0;
  int64_t maxBytes = 0;  // The cap on live.bytes; 0 is none.
  int64_t limit = 0;     // The address at which the heap ends; 0 is none.
};

const HeapAccounts& heapAccounts();
void configureHeap(int64_t maxBytes, int64_t limit);

// While on, new storage can be given a site, under which siteUsage() reports it.
void trackAllocations(bool on);
Usage siteUsage(size_t site);

// Uninitialised working memory for one call. It is not tensor data, so the accounts leave it out.
class Scratch {
 public:
  explicit Scratch(int64_t bytes);

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };
  std::unique_ptr<void, Free> block_;
  void* data_;  // Within the block, and aligned.
};

// One uninitialised allocation, shared by every view of it.
class Storage {
 public:
  enum class Kind : uint8_t { kData, kScratch };

  Storage(int64_t bytes, Kind kind);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] std::byte* data() const { return block_.data(); }
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // What a higher layer keeps with this storage. It goes when the storage does.
  struct Attachment {
    virtual ~Attachment() = default;
  };
  std::unique_ptr<Attachment> attachment;

  // JavaScript holds a typed array over it, so garbage collection must not free it.
  void expose() { exposed_ = true; }
  [[nodiscard]] bool isExposed() const { return exposed_; }

  [[nodiscard]] bool awaitsSite() const { return site_ == kAwaitsSite; }
  void setSite(size_t site);

 private:
  static constexpr size_t kUntracked = SIZE_MAX;
  static constexpr size_t kAwaitsSite = SIZE_MAX - 1;

  Scratch block_;
  size_t bytes_;
  size_t site_ = kUntracked;
  Kind kind_;
  bool exposed_ = false;
};

// Whether garbage collection may drop this reference: not if it is the last one to exposed storage.
inline bool isCollectable(const std::shared_ptr<Storage>& storage) {
  return !storage->isExposed() || storage.use_count() > 1;
}

// Ends the text of every OUT_OF_MEMORY that live tensors can cause.
inline constexpr const char* kHowToFree =
    "; free the tensors that you no longer need with scope() or dispose()";

}  // namespace ht
