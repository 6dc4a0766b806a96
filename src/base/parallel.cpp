#include "base/parallel.h"

#include <pthread.h>

#include <atomic>
#include <cstdint>

namespace ht {
namespace {

// Handing a job to a spinning worker costs about a microsecond, and waking a sleeping one tens of them.
constexpr double kWorthSharingAwake = 12'000;
constexpr double kWorthSharingAsleep = 80'000;

// About 0.1 ms: long enough to bridge the JavaScript between two operations of a model.
constexpr int kSpinsBeforeSleep = 200'000;

// A thread may read `job` only while it holds a chunk, since the caller cannot move on before that is done.
struct Job {
  const FunctionRef<void(size_t, size_t)>* body;
  size_t chunks;
  size_t heapPages;
} job;

alignas(64) std::atomic<uint32_t> unclaimed;
alignas(64) std::atomic<uint32_t> unfinished;
alignas(64) std::atomic<uint32_t> sleepers;
size_t threads = 1;

// Work that workers would have shared had they been awake. A run of short jobs, such as a model's token,
// wakes them as one long job does.
double keptWhileAsleep = 0;

#ifdef __EMSCRIPTEN__
// Emscripten's std::atomic::wait polls, which would keep idle workers busy.
void sleepWhileIdle() { __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&unclaimed), 0, -1); }
void wakeWorkers() { __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&unclaimed), UINT32_MAX); }
size_t heapPages() { return __builtin_wasm_memory_size(0); }

// A worker that was awake while the caller grew the memory keeps the old bound. Growing by nothing makes V8
// look again. WebKit may not, which scripts/build/webkit.js sees to.
void catchUpWithHeap(size_t pages) {
  if (heapPages() < pages) __builtin_wasm_memory_grow(0, 0);
}
#else
void sleepWhileIdle() { unclaimed.wait(0); }
void wakeWorkers() { unclaimed.notify_all(); }
size_t heapPages() { return 0; }
void catchUpWithHeap(size_t /*pages*/) {}
#endif

void runChunks(size_t thread) {
  uint32_t left = unclaimed.load();
  while (left > 0) {
    if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
    catchUpWithHeap(job.heapPages);
    (*job.body)(job.chunks - left, thread);
    unfinished.fetch_sub(1);
    left = unclaimed.load();
  }
}

// Not inlined: V8 only switches to optimised code at a call, and serve() is entered once.
[[gnu::noinline]] bool spinForJob() {
  for (int spin = 0; spin < kSpinsBeforeSleep; ++spin) {
    if (unclaimed.load(std::memory_order_relaxed) > 0) return true;
  }
  return false;
}

[[noreturn]] void* serve(void* number) {
  const auto thread = reinterpret_cast<size_t>(number);
  while (true) {
    runChunks(thread);
    if (spinForJob()) continue;
    sleepers.fetch_add(1);
    sleepWhileIdle();
    sleepers.fetch_sub(1);
  }
}

}  // namespace

bool isWorthSharing(double nanoseconds) {
  const bool allAsleep = sleepers.load() == threads - 1;
  return threads > 1 && nanoseconds >= kWorthSharingAwake &&
         (!allAsleep || nanoseconds + keptWhileAsleep >= kWorthSharingAsleep);
}

void parallelFor(size_t chunks, double nanoseconds, FunctionRef<void(size_t, size_t)> body) {
  if (chunks < 2 || !isWorthSharing(nanoseconds)) {
    if (nanoseconds >= kWorthSharingAwake) keptWhileAsleep += nanoseconds;
    for (size_t chunk = 0; chunk < chunks; ++chunk) body(chunk, 0);
    return;
  }
  keptWhileAsleep = 0;
  job = {.body = &body, .chunks = chunks, .heapPages = heapPages()};
  unfinished.store(chunks);
  unclaimed.store(chunks);
  if (sleepers.load() > 0) wakeWorkers();
  runChunks(0);
  // A browser's main thread may not sleep, and at most one chunk per worker is left.
  while (unfinished.load() > 0) {
  }
}

size_t threadCount() { return threads; }

// std::thread would bring std::string and the texts of all system errors into the download.
bool startWorker() {
  pthread_t worker{};
  if (pthread_create(&worker, nullptr, serve, reinterpret_cast<void*>(threads)) != 0) return false;
  pthread_detach(worker);
  ++threads;
  return true;
}

}  // namespace ht
