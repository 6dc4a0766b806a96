#include "bindings.h"

EMSCRIPTEN_BINDINGS(halftensor) {
  using namespace ht::bindings;
  const TensorClass tensor("Tensor");
  bindRuntime();
  bindShapes();
  bindCreation();
  bindViews(tensor);
  bindTransfer(tensor);
  bindPointer(tensor);
  bindOperations(tensor);
}
