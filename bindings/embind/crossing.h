#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include "exchange.h"
#include "ops/elementwise.h"
#include "tensor/scalar.h"

// The types that a binding may take and give, and the numbers that stand for each in the exchange. Any other
// type fails to compile. kKind names the type to scripts/build/bindings/, which writes the other side.
namespace ht::bindings {

template <class T>
struct Crossing;

template <class T>
decltype(auto) takeArgument(Call& call) {
  return Crossing<std::remove_cvref_t<T>>::take(call);
}

template <class T>
void giveResult(Call& call, T&& value) {
  Crossing<std::remove_cvref_t<T>>::give(call, std::forward<T>(value));
}

template <>
struct Crossing<bool> {
  static constexpr const char* kKind = "boolean";
  static bool take(Call& call) { return call.take() != 0; }
  static void give(Call& call, bool value) { call.give(value ? 1 : 0); }
};

// As an argument it is finite. Scalar takes any number.
template <>
struct Crossing<double> {
  static constexpr const char* kKind = "number";
  static double take(Call& call) { return call.take(); }
  static void give(Call& call, double value) { call.give(value); }
};

// An argument has 64 bits, so that none wraps. One past 2^53 becomes 2^53, which is outside every range.
template <std::integral T>
struct Crossing<T> {
  static constexpr const char* kKind = std::is_signed_v<T> ? "integer" : "count";
  static T take(Call& call)
    requires(sizeof(T) == 8)
  {
    return static_cast<T>(std::clamp(call.take(), -0x1p53, 0x1p53));
  }
  static void give(Call& call, T value) { call.give(static_cast<double>(value)); }
};

// JavaScript knows each by its name: kLogSumExp is 'logSumExp'.
template <class T>
  requires std::is_enum_v<T>
struct Crossing<T> {
  static constexpr const char* kKind = "choice";
  static T take(Call& call) { return static_cast<T>(static_cast<int>(call.take())); }
};

// Positions in the two tables of elementwise operations, whose rows give the names.
enum class UnaryOp : uint8_t {};
enum class BinaryOp : uint8_t {};

// Its kind and its value. A bigint's low 64 bits follow, in two halves.
template <>
struct Crossing<Scalar> {
  static constexpr const char* kKind = "scalar";
  static Scalar take(Call& call);
};

// A result goes into the next handle among the arguments, and gives its dtype and its shape.
template <>
struct Crossing<Tensor> {
  static constexpr const char* kKind = "tensor";
  static const Tensor& take(Call& call) { return call.takeTensor(); }
  static void give(Call& call, Tensor&& tensor);
};

// These cross as the handle alone.
template <HandleValue T>
struct Crossing<T> {
  static constexpr const char* kKind = std::is_same_v<T, Pointer> ? "pointer" : "quantized";
  static T& take(Call& call) { return static_cast<HandleOf<T>&>(call.takeHandle()).get(); }
  static void give(Call& call, const T& value) {
    static_cast<HandleOf<T>&>(call.takeHandle()).value.emplace(value);
  }
};

// Of any class.
template <>
struct Crossing<Handle> {
  static constexpr const char* kKind = "handle";
  static Handle& take(Call& call) { return call.takeHandle(); }
};

// 0 and a scalar, 1 and a tensor, or 2 and a tensor that yields.
template <>
struct Crossing<Operand> {
  static constexpr const char* kKind = "operand";
  static Operand take(Call& call);
};

// Whether it is there, and if so, its value.
template <class T>
struct Crossing<std::optional<T>> {
  static constexpr const char* kKind = "optional";
  using Item = T;
  static std::optional<T> take(Call& call) {
    if (call.take() == 0) return std::nullopt;
    return Crossing<T>::take(call);
  }
};

template <>
struct Crossing<const Tensor*> {
  static constexpr const char* kKind = "optional";
  using Item = Tensor;
  static const Tensor* take(Call& call) { return call.take() != 0 ? &call.takeTensor() : nullptr; }
};

// A list is its length, and then its items.
template <>
struct Crossing<Dims> {
  static constexpr const char* kKind = "list";
  using Item = int64_t;
  static Dims take(Call& call);
  static void give(Call& call, const Dims& values);
};

template <class T>
struct Crossing<std::span<const T>> {
  static constexpr const char* kKind = "list";
  using Item = std::remove_cv_t<std::remove_pointer_t<T>>;
  static std::vector<T> take(Call& call) {
    std::vector<T> items(static_cast<size_t>(call.take()));
    for (T& item : items) {
      if constexpr (std::is_pointer_v<T>) {
        item = &Crossing<Item>::take(call);
      } else {
        item = Crossing<Item>::take(call);
      }
    }
    return items;
  }
};

// A struct crosses as an object, field by field, once kFields lists them. That is how a call gives several
// results.
template <class Struct, class Member>
struct Field {
  const char* name;
  Member Struct::* member;
};

template <class Struct>
constexpr std::tuple kFields{};

template <class T>
  requires(std::tuple_size_v<decltype(kFields<T>)> > 0)
struct Crossing<T> {
  static constexpr const char* kKind = "record";
  static T take(Call& call) {
    T record{};
    const auto read = [&]<class Member>(Field<T, Member> field) {
      record.*field.member = Crossing<Member>::take(call);
    };
    std::apply([&](auto... fields) { (read(fields), ...); }, kFields<T>);
    return record;
  }
  static void give(Call& call, T record) {
    std::apply([&](auto... fields) { (giveResult(call, std::move(record.*fields.member)), ...); },
               kFields<T>);
  }
};

}  // namespace ht::bindings
