#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "kernels/kernel.h"
#include "simd/vec.h"

// Turns a functor into a MapKernel for each compute type.
namespace ht::kernels {

// A predicate's result is stored as a byte.
template <class Result>
using Output = std::conditional_t<std::is_same_v<Result, bool>, uint8_t, Result>;

// For a functor of scalars, which the compiler vectorises where it can.
template <class Functor, class T, size_t... kInput>
void scalarLoop(const void* const* in, void* __restrict out, size_t count) {
  const T* const inputs[] = {static_cast<const T*>(in[kInput])...};
  using Result = Output<decltype(Functor{}(inputs[kInput][0]...))>;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) static_cast<Result*>(out)[i] = Functor{}(inputs[kInput][i]...);
}

// Pads the last few values to a vector and runs the kernel on that, so they round as the others did.
void finishVectorLoop(MapKernel kernel, const void* const* in, size_t inputs, void* out, size_t done,
                      size_t count, size_t elementBytes);

// For a functor of vectors.
template <class Functor, class T, size_t... kInput>
[[gnu::flatten]] void vectorLoop(const void* const* in, void* out, size_t count) {
  const T* const inputs[] = {static_cast<const T*>(in[kInput])...};
  size_t i = 0;
#pragma clang loop unroll(disable)
  for (; i + simd::kLanes<T> <= count; i += simd::kLanes<T>)
    simd::store(static_cast<T*>(out) + i, Functor{}(simd::load(inputs[kInput] + i)...));
  if (i < count)
    finishVectorLoop(vectorLoop<Functor, T, kInput...>, in, sizeof...(kInput), out, i, count, sizeof(T));
}

template <class T, size_t>
using Repeated = T;

// Null if the functor does not take T. A functor that takes vectors of floats gets those.
template <class Functor, class T, size_t... kInput>
constexpr MapKernel loopFor(std::index_sequence<kInput...> /*inputs*/) {
  if constexpr (std::is_floating_point_v<T> &&
                std::is_invocable_v<Functor, Repeated<simd::Vec<T>, kInput>...>) {
    return vectorLoop<Functor, T, kInput...>;
  } else if constexpr (std::is_invocable_v<Functor, Repeated<T, kInput>...>) {
    return scalarLoop<Functor, T, kInput...>;
  } else {
    return nullptr;
  }
}

template <class Functor, size_t kArity>
constexpr MapKernels loops() {
  constexpr auto kInputs = std::make_index_sequence<kArity>{};
  return {loopFor<Functor, float>(kInputs), loopFor<Functor, double>(kInputs),
          loopFor<Functor, int32_t>(kInputs), loopFor<Functor, int64_t>(kInputs),
          loopFor<Functor, uint64_t>(kInputs)};
}

template <size_t kArity, class Functor>
constexpr MapKernels ofArity(Functor /*functor*/) {
  return loops<Functor, kArity>();
}

// Functors say what they take with these, since a plain parameter would accept other types by conversion.
template <class T>
concept Number = std::is_arithmetic_v<T>;
template <class T>
concept Integer = std::is_integral_v<T>;
template <class T>
concept Real = std::is_floating_point_v<T>;
template <class T>
concept Double = std::is_same_v<T, double>;
template <class T>
concept FloatVector = std::is_same_v<T, simd::F32>;
template <class T>
concept DoubleVector = std::is_same_v<T, simd::F64>;
template <class T>
concept RealVector = FloatVector<T> || DoubleVector<T>;

// Integers wrap, which C++ only allows in unsigned types.
template <class T>
constexpr auto wrapping(T value) {
  if constexpr (Integer<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

}  // namespace ht::kernels
