#pragma once

#include <cstdio>
#include <initializer_list>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "crossing.h"
#include "ops/elementwise.h"

// Prints C++ types as JSON. Each list ends with a null, which saves keeping track of commas.
namespace ht::bindings {

// Clang spells a template's argument out in its name, which is C++20's only way to ask for one.
constexpr std::string_view lastNameIn(std::string_view function) {
  function.remove_suffix(1);
  function.remove_prefix(function.rfind("= ") + 2);
  return function;
}

template <class T>
constexpr std::string_view typeName() {
  return lastNameIn(__PRETTY_FUNCTION__);
}

template <auto kValue>
constexpr std::string_view valueName() {
  return lastNameIn(__PRETTY_FUNCTION__);
}

// A value with no enumerator is spelt as a cast: "(ht::Metric)3".
template <auto kValue>
constexpr bool isNamed() {
  return !valueName<kValue>().starts_with('(');
}

inline void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

template <class... Parts>
void print(std::string_view first, Parts... rest) {
  print(first);
  (print(std::string_view(rest)), ...);
}

// Enumerators count up from 0, with no gaps.
template <class Enum, int kValue = 0>
void describeNames() {
  if constexpr (std::is_same_v<Enum, UnaryOp> || std::is_same_v<Enum, BinaryOp>) {
    for (const auto& op : std::is_same_v<Enum, UnaryOp> ? kernels::unaryOps() : kernels::binaryOps())
      print("\"", op.name, "\",");
  } else if constexpr (std::is_same_v<Enum, DType>) {
    static_assert(isNamed<static_cast<DType>(std::size(kDTypes) - 1)>() &&
                      !isNamed<static_cast<DType>(std::size(kDTypes))>(),
                  "kDTypes needs one row for each DType");
    for (const DTypeFacts& row : kDTypes) print("\"", row.name, "\",");
  } else if constexpr (std::is_same_v<Enum, BlockFormat>) {
    for (const BlockFormatFacts& row : kBlockFormats) print("\"", row.name, "\",");
  } else if constexpr (isNamed<static_cast<Enum>(kValue)>()) {
    print("\"", valueName<static_cast<Enum>(kValue)>(), "\",");
    describeNames<Enum, kValue + 1>();
  }
}

template <class Qualified>
void describeType() {
  using T = std::remove_cvref_t<Qualified>;
  if constexpr (std::is_void_v<T>) {
    print(R"({"kind":"void")");
  } else {
    print(R"({"kind":")", Crossing<T>::kKind, "\"");
    if constexpr (requires { typename Crossing<T>::Item; }) {
      print(R"(,"item":)");
      describeType<typename Crossing<T>::Item>();
    } else if constexpr (std::is_enum_v<T>) {
      print(R"(,"name":")", typeName<T>(), R"(","names":[)");
      describeNames<T>();
      print("null]");
    } else if constexpr (std::tuple_size_v<decltype(kFields<T>)> > 0) {
      const auto describeField = []<class Member>(Field<T, Member> field) {
        print(R"({"name":")", field.name, R"(","type":)");
        describeType<Member>();
        print("},");
      };
      print(R"(,"fields":[)");
      std::apply([&](auto... fields) { (describeField(fields), ...); }, kFields<T>);
      print("null]");
    }
  }
  print("}");
}

template <class Result, class... Args>
void describeBinding(const char* name, bool isMethod, std::initializer_list<const char*> labels) {
  print(R"({"name":")", name, R"(","isMethod":)", isMethod ? "true" : "false", R"(,"labels":[)");
  for (const char* label : labels) print("\"", label, "\",");
  print(R"(null],"parameters":[)");
  ((describeType<Args>(), print(",")), ...);
  print(R"(null],"result":)");
  describeType<Result>();
  print("},\n");
}

}  // namespace ht::bindings
