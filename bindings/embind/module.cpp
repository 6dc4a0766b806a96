// The Embind classes and functions.

#include <emscripten/bind.h>
#include <emscripten/threading.h>

#include "registry.h"

namespace ht::bindings {
namespace {

template <HandleValue T>
const emscripten::class_<HandleOf<T>>& classOf() {
  static const emscripten::class_<HandleOf<T>> registered(kClassName<T>);
  return registered;
}

}  // namespace

void addFunction(const char* name, int (*entry)()) { emscripten::function(name, entry); }

template <HandleValue T>
void addMethod(const char* name, int (*entry)(HandleOf<T>&)) {
  classOf<T>().function(name, entry);
}

template void addMethod(const char*, int (*)(HandleOf<Tensor>&));
template void addMethod(const char*, int (*)(HandleOf<QuantizedTensor>&));
template void addMethod(const char*, int (*)(HandleOf<Pointer>&));

EMSCRIPTEN_BINDINGS(halftensor) {
  // Each worker runs this too. It would allocate, which fails in one that has not seen the heap grow.
  if (!emscripten_is_main_runtime_thread()) return;
  emscripten::function("resultsAddress", resultsAddress);
  emscripten::function("reserveArguments", reserveArguments);
  emscripten::function("createTensor", createHandle<Tensor>, emscripten::allow_raw_pointers());
  emscripten::function("createQuantized", createHandle<QuantizedTensor>, emscripten::allow_raw_pointers());
  emscripten::function("createPointer", createHandle<Pointer>, emscripten::allow_raw_pointers());
  bindAll();
}

}  // namespace ht::bindings
