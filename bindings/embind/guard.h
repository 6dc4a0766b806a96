#pragma once

#include <emscripten/bind.h>

#include <array>
#include <span>
#include <type_traits>

#include "base/error.h"
#include "exchange.h"

// Registers lambdas with Embind. A C++ exception never reaches JavaScript: the call gives null or 0, and
// leaves its status in the exchange.
namespace ht::bindings {

// Set for the length of a call whose operands are not its arguments. A failure shows them, and clears this.
// Catching and rethrowing would be plainer, but WebKit's first tier skips such a handler.
inline std::span<const Tensor* const> listedOperands;

// Call it only while handling an exception.
void recordFailure(std::span<const Tensor* const> operands);

template <class Argument>
concept TensorArgument = std::is_same_v<Argument, Tensor> || std::is_same_v<Argument, const Tensor*>;

template <class... Args>
auto tensorsAmong(const Args&... args) {
  std::array<const Tensor*, (0 + ... + int{TensorArgument<Args>})> tensors{};
  size_t count = 0;
  [[maybe_unused]] const auto add = [&]<class Argument>(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Tensor>) {
      tensors[count++] = &argument;
    } else if constexpr (TensorArgument<Argument>) {
      tensors[count++] = argument;
    }
  };
  (add(args), ...);
  return tensors;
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
      recordFailure(tensorsAmong(args...));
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
