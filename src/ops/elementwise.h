#pragma once

#include <cstdint>
#include <optional>

#include "kernels/elementwise.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

namespace ht {

// A tensor or, where that is null, a scalar.
struct Operand {
  const Tensor* tensor = nullptr;
  Scalar scalar;
  bool yields = false;  // The tensor holds plain numbers, which take a float's dtype as a scalar does.

  Operand(const Tensor& value, bool isPlain = false) : tensor(&value), yields(isPlain) {}
  Operand(Scalar value) : scalar(value) {}
  Operand(double value) : scalar{.value = value} {}
};

using kernels::ElementwiseOp;

Tensor unary(const ElementwiseOp& op, const Tensor& x);

// Arithmetic writes to `out` and gives that, unless it is null. It may overlap the operands.
Tensor binary(const ElementwiseOp& op, const Tensor& a, const Operand& b, const Tensor* out = nullptr);

// By default an infinity becomes the dtype's largest value, with its sign.
Tensor nanToNum(const Tensor& x, double forNaN, std::optional<double> highest, std::optional<double> lowest);

enum class Leak : uint8_t { kLeakyRelu, kElu };

// The activations whose negative side has a factor.
Tensor leak(const Tensor& x, Leak kind, double factor);

// A tie goes to the even digit. Negative decimals count tens, hundreds and so on.
Tensor roundToDecimals(const Tensor& x, int64_t decimals);

Tensor clip(const Tensor& x, const std::optional<Operand>& low, const std::optional<Operand>& high);
Tensor where(const Tensor& condition, const Operand& a, const Operand& b);

// In place. The mask and the value broadcast to the target, and may overlap it.
void fillWhere(const Tensor& target, const Tensor& mask, const Operand& value);

// For composing operations: a new tensor of the inputs' broadcast shape, computed in `dtype`'s compute type.
Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& x);
Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& a, const Operand& b);

}  // namespace ht
