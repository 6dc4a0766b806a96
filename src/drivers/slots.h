#pragma once

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "base/heap.h"
#include "base/sizes.h"

namespace ht {

// Working memory for a parallel job: a slot for each chunk that can run at once, not for each thread.
class Slots {
 public:
  // As many as there are threads, but at most `most`, and at least one.
  Slots(size_t most, int64_t bytesEach);

  [[nodiscard]] size_t count() const { return count_; }

  template <class T = std::byte>
  [[nodiscard]] T* data(size_t slot) const {
    return reinterpret_cast<T*>(offsetBy(memory_.data(), slot * bytesEach_));
  }

  // As parallelFor, with body(chunk, slot). No two threads hold a slot at once, so it can number any memory
  // that is kept for each thread.
  void run(size_t chunks, double nanoseconds, FunctionRef<void(size_t, size_t)> body) const;

 private:
  size_t count_;
  size_t bytesEach_;
  Scratch memory_;
};

}  // namespace ht
