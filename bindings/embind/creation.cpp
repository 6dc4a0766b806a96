// Functions that make a tensor. A shape comes in the list.

#include <algorithm>
#include <vector>

#include "bindings.h"
#include "ops/assemble.h"
#include "ops/create.h"

namespace ht::bindings {
namespace {

// Borrowed until the next join, which JavaScript calls with no other code between.
std::vector<const Tensor*> parts;

Tensor joinParts(decltype(concat)& join, double axis) {
  constexpr size_t kMostShown = 8;
  listedOperands = std::span(parts).first(std::min(parts.size(), kMostShown));
  Tensor joined = join(parts, integer(axis));
  listedOperands = {};
  return joined;
}

}  // namespace

void bindCreation() {
  function("allocate", [](int dtype, double textBytes) {
    return Tensor(dtypeOf(dtype), list(), Storage::Kind::kData, integer(textBytes));
  });
  function("zeros", [](int dtype) { return zeros(dtypeOf(dtype), list()); });
  function("full", [](int dtype) {
    return full(optionalDType(dtype).value_or(scalar().defaultType()), list(), scalar());
  });
  function("eye", [](int dtype, double size) { return eye(dtypeOf(dtype), integer(size)); });
  function("arange", [](int dtype, double start, double stop, double step) {
    return arange(dtypeOf(dtype), start, stop, step);
  });
  function("linspace", [](int dtype, double start, double stop, double count) {
    return linspace(dtypeOf(dtype), start, stop, integer(count));
  });
  function("rand",
           [](int dtype, double seed) { return randomUniform(dtypeOf(dtype), list(), integer(seed)); });
  function("randn",
           [](int dtype, double seed) { return randomNormal(dtypeOf(dtype), list(), integer(seed)); });

  function("addPart", [](const Tensor& part, int position) {
    parts.resize(position);
    parts.push_back(&part);
  });
  function("concat", [](double axis) { return joinParts(concat, axis); });
  function("stack", [](double axis) { return joinParts(stack, axis); });
}

}  // namespace ht::bindings
