// The Embind classes and functions.

#include <emscripten/bind.h>
#include <emscripten/threading.h>

#include "registry.h"

namespace ht::bindings {
namespace {

template <HandleValue T>
const emscripten::class_<HandleOf<T>>& classOf() {
  static const emscripten::class_<HandleOf<T>> registered(HandleOf<T>::kClassName);
  return registered;
}

}  // namespace

void addFunction(const char* name, int (*entry)()) { emscripten::function(name, entry); }
void addMethod(const char* name, int (*entry)(HandleOf<Tensor>&)) { classOf<Tensor>().function(name, entry); }
void addMethod(const char* name, int (*entry)(HandleOf<Pointer>&)) {
  classOf<Pointer>().function(name, entry);
}

EMSCRIPTEN_BINDINGS(halftensor) {
  // Each worker runs this too. It would allocate, which fails in one that has not seen the heap grow.
  if (!emscripten_is_main_runtime_thread()) return;
  emscripten::function("resultsAddress", resultsAddress);
  emscripten::function("reserveArguments", reserveArguments);
  emscripten::function("createTensor", createHandle<Tensor>, emscripten::allow_raw_pointers());
  emscripten::function("createPointer", createHandle<Pointer>, emscripten::allow_raw_pointers());
  bindAll();
}

}  // namespace ht::bindings
