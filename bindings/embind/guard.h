#pragma once

#include <emscripten/bind.h>

#include <initializer_list>
#include <span>
#include <type_traits>

#include "base/error.h"
#include "exchange.h"

// Registers lambdas with Embind. A C++ exception never reaches JavaScript: the call gives null or 0, and
// leaves its status in the exchange.
namespace ht::bindings {

// Makes the text of a shape, dtype or index error show each operand's shape. Null ones are skipped.
void showOperands(const Error& error, std::span<const Tensor* const> operands);

// Call it only while handling an exception.
void recordFailure(std::initializer_list<const Tensor*> operands);

// Null for an argument that is no tensor.
template <class Argument>
const Tensor* tensorIn(const Argument& argument) {
  if constexpr (std::is_same_v<Argument, Tensor>) return &argument;
  if constexpr (std::is_same_v<Argument, const Tensor*>) return argument;
  return nullptr;
}

template <class Lambda, class Call = decltype(&Lambda::operator())>
struct Guarded;

template <class Lambda, class Result, class... Args>
struct Guarded<Lambda, Result (Lambda::*)(Args...) const> {
  static constexpr bool kGivesTensor = std::is_same_v<Result, Tensor>;
  using Returned = std::conditional_t<kGivesTensor, Tensor*, Result>;

  static Returned call(Args... args) {
    try {
      if constexpr (kGivesTensor) {
        return publish(Lambda{}(args...));
      } else {
        return Lambda{}(args...);
      }
    } catch (...) {
      recordFailure({tensorIn(args)...});
      return Returned();
    }
  }
};

// The lambda takes the receiver first.
template <class Class, class Lambda>
void method(const emscripten::class_<Class>& owner, const char* name, Lambda /*body*/) {
  owner.function(name, &Guarded<Lambda>::call, emscripten::allow_raw_pointers());
}

template <class Lambda>
void function(const char* name, Lambda /*body*/) {
  emscripten::function(name, &Guarded<Lambda>::call, emscripten::allow_raw_pointers());
}

}  // namespace ht::bindings
