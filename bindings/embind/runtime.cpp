// The heap's accounts, the thread pool, and where the exchange lies.

#include "base/error.h"
#include "base/parallel.h"
#include "bindings.h"

namespace ht::bindings {
namespace {

#ifdef __wasm_relaxed_simd__
constexpr bool kRelaxedSimd = true;
#else
constexpr bool kRelaxedSimd = false;
#endif

}  // namespace

void bindRuntime() {
  function("exchangeAddress", [] { return addressOf(&exchange); });
  function("stagingAddress", [] { return addressOf(staging); });
  function("errorAddress", [] { return addressOf(lastErrorMessage()); });

  function("hasRelaxedSimd", [] { return kRelaxedSimd; });
  function("startWorker", [] { return startWorker(); });
  function("threadCount", []() -> double { return threadCount(); });

  function("configureHeap",
           [](double maxBytes, double limit) { configureHeap(integer(maxBytes), integer(limit)); });
  function("listAccounts", [] {
    const HeapAccounts& heap = heapAccounts();
    returnList(
        {heap.live.bytes, heap.live.count, heap.peakBytes, heap.maxBytes > 0 ? heap.maxBytes : heap.limit});
  });
  function("trackAllocations", [](bool on) { trackAllocations(on); });
  function("listSiteUsage", [](int site) {
    const Usage usage = siteUsage(site);
    returnList({usage.bytes, usage.count});
  });
}

}  // namespace ht::bindings
