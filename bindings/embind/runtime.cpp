// The thread pool, the heap's accounts, and the lifetimes of handles.

#include "base/parallel.h"
#include "registry.h"

namespace ht::bindings {

template <>
constexpr std::tuple kFields<Usage>{Field{"count", &Usage::count}, Field{"bytes", &Usage::bytes}};

template <>
constexpr std::tuple kFields<HeapAccounts>{
    Field{"live", &HeapAccounts::live}, Field{"peakBytes", &HeapAccounts::peakBytes},
    Field{"maxBytes", &HeapAccounts::maxBytes}, Field{"limit", &HeapAccounts::limit}};

namespace {

#ifdef __wasm_relaxed_simd__
constexpr bool kRelaxedSimd = true;
#else
constexpr bool kRelaxedSimd = false;
#endif

}  // namespace

void bindRuntime() {
  function("hasRelaxedSimd", {}, [] { return kRelaxedSimd; });
  function<startWorker>("startWorker");
  function<threadCount>("threadCount");

  function<configureHeap>("configureHeap", {"maxBytes", "limit"});
  function<heapAccounts>("heapAccounts");
  function<trackAllocations>("trackAllocations", {"the argument"});
  function("siteUsage", {"site"}, [](uint64_t site) { return siteUsage(site); });
  function("awaitsSite", {"handle"}, [](const Handle& handle) {
    return handle.storage() != nullptr && handle.storage()->awaitsSite();
  });
  function("setSite", {"handle", "site"},
           [](const Handle& handle, uint64_t site) { handle.storage()->setSite(site); });

  function("release", {"handle"}, [](Handle& handle) { return handle.release(); });
  function("clear", {"handle"}, [](Handle& handle) { handle.clear(); });
  function("isCollectable", {"handle"}, [](const Handle& handle) { return handle.isCollectable(); });
  function("takeFreedAddress", {}, [] { return addressOf(takeFreedAddress()); });
}

}  // namespace ht::bindings
