#pragma once

#include <initializer_list>
#include <tuple>
#include <type_traits>
#include <utility>

#include "crossing.h"

#ifdef HALFTENSOR_DESCRIBE
#include "describe/description.h"
#endif

// Makes a C++ function callable from TypeScript, by a function of the same name that the build writes from
// its signature. The labels, one for each parameter, are what error messages call them.
namespace ht::bindings {

using Labels = std::initializer_list<const char*>;

// Each file of bindings has one. Embind runs them all at start-up, and so does the program in describe/.
void bindRuntime();
void bindShapes();
void bindCreation();
void bindViews();
void bindTransfer();
void bindPointer();
void bindQuantized();
void bindOperations();
void bindSignals();

inline void bindAll() {
  bindRuntime();
  bindShapes();
  bindCreation();
  bindViews();
  bindTransfer();
  bindPointer();
  bindQuantized();
  bindOperations();
  bindSignals();
}

void addFunction(const char* name, int (*entry)());
template <HandleValue T>
void addMethod(const char* name, int (*entry)(HandleOf<T>&));

template <auto kBody>
struct Binding;

template <class Result, class... Args, Result (*kBody)(Args...)>
struct Binding<kBody> {
  // A constructor, because only braces make C++ evaluate arguments in their order.
  struct Invocation {
    Invocation(Call& call, Args... args) {
      if constexpr (std::is_void_v<Result>) {
        kBody(std::forward<Args>(args)...);
      } else {
        giveResult(call, kBody(std::forward<Args>(args)...));
      }
    }
  };

  static void invoke(Call& call) {
    [[maybe_unused]] const Invocation done{call, takeArgument<Args>(call)...};
  }

  template <bool kIsMethod>
  static void add([[maybe_unused]] const char* name, [[maybe_unused]] Labels labels) {
#ifdef HALFTENSOR_DESCRIBE
    describeBinding<Result, Args...>(name, kIsMethod, labels);
#else
    if constexpr (kIsMethod) {
      using Receiver = HandleOf<std::remove_cvref_t<std::tuple_element_t<0, std::tuple<Args...>>>>;
      addMethod(name, +[](Receiver& receiver) { return run(invoke, &receiver); });
    } else {
      addFunction(name, [] { return run(invoke, nullptr); });
    }
#endif
  }
};

template <auto kBody>
void function(const char* name, Labels labels = {}) {
  Binding<kBody>::template add<false>(name, labels);
}

template <class Lambda>
void function(const char* name, Labels labels, Lambda /*body*/) {
  function<+Lambda{}>(name, labels);
}

// The first parameter, of a class that handles hold, is the receiver. It has no label.
template <auto kBody>
void method(const char* name, Labels labels = {}) {
  Binding<kBody>::template add<true>(name, labels);
}

template <class Lambda>
void method(const char* name, Labels labels, Lambda /*body*/) {
  method<+Lambda{}>(name, labels);
}

}  // namespace ht::bindings
