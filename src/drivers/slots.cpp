#include "drivers/slots.h"

#include <algorithm>
#include <atomic>

#include "base/parallel.h"

namespace ht {

Slots::Slots(size_t most, int64_t bytesEach)
    : count_(std::clamp<size_t>(most, 1, threadCount())),
      bytesEach_(bytesEach),
      memory_(bytesEach * static_cast<int64_t>(count_)) {}

void Slots::run(size_t chunks, double nanoseconds, FunctionRef<void(size_t, size_t)> body) const {
  if (count_ == threadCount()) return parallelFor(chunks, nanoseconds, body);
  std::atomic<uint64_t> next = 0;
  parallelFor(count_, nanoseconds, [&](size_t slot, size_t /*thread*/) {
    for (uint64_t chunk = next++; chunk < chunks; chunk = next++) body(chunk, slot);
  });
}

}  // namespace ht
