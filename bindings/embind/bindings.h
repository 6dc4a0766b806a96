#pragma once

#include "guard.h"

// bindings/js/core/module.ts declares what these register.
namespace ht::bindings {

using TensorClass = emscripten::class_<Tensor>;

void bindRuntime();
void bindShapes();
void bindCreation();
void bindViews(const TensorClass& tensor);
void bindTransfer(const TensorClass& tensor);
void bindPointer(const TensorClass& tensor);
void bindOperations(const TensorClass& tensor);

}  // namespace ht::bindings
