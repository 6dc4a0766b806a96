// The Embind classes and functions.

#include <emscripten/bind.h>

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
  emscripten::function("resultsAddress", resultsAddress);
  emscripten::function("reserveArguments", reserveArguments);
  emscripten::function("createTensor", createHandle<Tensor>, emscripten::allow_raw_pointers());
  emscripten::function("createPointer", createHandle<Pointer>, emscripten::allow_raw_pointers());
  bindAll();
}

}  // namespace ht::bindings
