#include "crossing.h"

#include <utility>

namespace ht::bindings {

Scalar Crossing<Scalar>::take(Call& call) {
  Scalar scalar;
  scalar.kind = Crossing<Scalar::Kind>::take(call);
  scalar.value = call.take();
  if (scalar.kind == Scalar::Kind::kBigInt) {
    scalar.bits = static_cast<uint32_t>(call.take());
    scalar.bits |= static_cast<uint64_t>(call.take()) << 32;
  }
  return scalar;
}

void Crossing<Tensor>::give(Call& call, Tensor&& tensor) {
  call.give(static_cast<int>(tensor.dtype()));
  Crossing<Dims>::give(call, tensor.shape());
  static_cast<HandleOf<Tensor>&>(call.takeHandle()).value.emplace(std::move(tensor));
}

Operand Crossing<Operand>::take(Call& call) {
  const double kind = call.take();
  return kind != 0 ? Operand(call.takeTensor(), kind == 2) : Operand(Crossing<Scalar>::take(call));
}

Dims Crossing<Dims>::take(Call& call) {
  Dims values(static_cast<size_t>(call.take()), 0);
  for (int64_t& value : values) value = Crossing<int64_t>::take(call);
  return values;
}

void Crossing<Dims>::give(Call& call, const Dims& values) {
  call.give(values.size());
  for (const int64_t value : values) call.give(static_cast<double>(value));
}

}  // namespace ht::bindings
