#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "kernels/half_sums.h"
#include "kernels/kernel.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

namespace ht {

// A tensor or, where that is null, a scalar.
struct Operand {
  const Tensor* tensor = nullptr;
  Scalar scalar;

  Operand(const Tensor& value) : tensor(&value) {}
  Operand(Scalar value) : scalar(value) {}
  Operand(double value) : scalar{.value = value} {}
};

// How an operation's dtype follows from its operands' promoted one.
enum class Rule : uint8_t {
  kSame,
  kSameButBool,  // bool is refused.
  kBoolAsInt8,   // As in NumPy, for operations that have no meaning in logic.
  kReal,         // Integers give float32.
  kActivation,   // Like kReal, but float8 stays.
  kOwn,          // Like kSame, but float8 stays.
  kWhole,        // Integers are their own result.
  kPredicate,    // Gives bool.
  kSwappedPredicate,
  kLogical,  // Reads and gives bool.
};

struct ElementwiseOp {
  const char* name;
  Rule rule;
  const kernels::MapKernels* kernels;
  double cost;
  const kernels::HalfKernels* halves = nullptr;  // A shorter way, for two tensors of one 16-bit float.
};

// JavaScript finds an operation's position in these by its name.
std::span<const ElementwiseOp> unaryOps();
std::span<const ElementwiseOp> binaryOps();

Tensor unary(const ElementwiseOp& op, const Tensor& x);
Tensor binary(const ElementwiseOp& op, const Tensor& a, const Operand& b);
Tensor clip(const Tensor& x, const std::optional<Operand>& low, const std::optional<Operand>& high);
Tensor where(const Tensor& condition, const Operand& a, const Operand& b);

// For composing operations: a new tensor of the inputs' broadcast shape, computed in `dtype`'s compute type.
Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& x);
Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& a, const Operand& b);

}  // namespace ht
