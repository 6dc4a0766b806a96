#include "ops/elementwise.h"

#include <cmath>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/binary.h"
#include "ops/convert.h"

namespace ht {
namespace {

using kernels::Rule;

// The dtype of the result, and those in which the kernel reads and writes.
struct Types {
  DType result;
  DType in;
  DType out;
};

Types computedIn(DType result) {
  return {.result = result, .in = computeType(result), .out = computeType(result)};
}

Types typesFor(Rule rule, DType promoted) {
  switch (rule) {
    case Rule::kSameButBool:
      if (promoted == DType::kBool)
        fail(ErrorCode::kDType, {"is not defined for bool; convert it with to()"});
      return computedIn(promoted);
    case Rule::kBoolAsInt8:
      return computedIn(promoted == DType::kBool ? DType::kInt8 : promoted);
    case Rule::kReal:
    case Rule::kActivation:
      // float32 cannot hold every integer of 32 bits or more.
      if (isInteger(promoted) && byteSize(promoted) >= 4)
        return {DType::kFloat32, DType::kFloat64, DType::kFloat64};
      return computedIn(floatType(promoted));
    case Rule::kPredicate:
    case Rule::kSwappedPredicate:
      return {.result = DType::kBool, .in = computeType(promoted), .out = DType::kBool};
    case Rule::kLogical:
      return {.result = DType::kBool, .in = DType::kBool, .out = DType::kBool};
    default:
      return computedIn(promoted);
  }
}

DType promoteWith(DType dtype, const Operand& other) {
  return other.tensor != nullptr ? promote(dtype, other.tensor->dtype()) : other.scalar.promoteWith(dtype);
}

// A scalar must fit the result's dtype, but enters at compute precision.
Tensor tensorOf(const Operand& operand, DType result, DType dtype) {
  if (operand.tensor != nullptr) return *operand.tensor;
  operand.scalar.requireFits(result);
  return scalarTensor(operand.scalar, dtype);
}

Tensor run(const kernels::MapKernels& kernels, const Types& types, const Tensor& x, double cost) {
  Tensor out(types.result, x.shape());
  map(forType(kernels, types.in), {out, types.out}, {{x, types.in}}, cost);
  return out;
}

Tensor run(const kernels::MapKernels& kernels, const Types& types, const Tensor& a, const Tensor& b,
           double cost) {
  Tensor out(types.result, broadcastShapes(a.shape(), b.shape()));
  map(forType(kernels, types.in), {out, types.out}, {{a, types.in}, {b, types.in}}, cost);
  return out;
}

// The scalar in the type to compare in. Against integers, one that they cannot equal is compared exactly: a
// fraction in float64, where it is below 2^52, and a value out of range as an infinity.
Tensor comparand(const Scalar& scalar, DType dtype) {
  const DType compute = computeType(dtype);
  if (isFloat(dtype) || (scalar.isWhole() && scalar.fits(compute))) return scalarTensor(scalar, compute);
  return scalarTensor(scalar.isWhole() ? scalar.value * INFINITY : scalar.value, DType::kFloat64);
}

Tensor compare(const ElementwiseOp& op, const Tensor& a, const Operand& b) {
  const Tensor right = b.tensor != nullptr ? *b.tensor : comparand(b.scalar, a.dtype());
  const Types types =
      typesFor(op.rule, b.tensor != nullptr ? promote(a.dtype(), right.dtype()) : right.dtype());
  broadcastShapes(a.shape(), right.shape());  // So that a mistake is reported in the caller's order.
  const bool swapped = op.rule == Rule::kSwappedPredicate;
  return run(op.kernels, types, swapped ? right : a, swapped ? a : right, op.cost);
}

}  // namespace

Tensor unary(const ElementwiseOp& op, const Tensor& x) {
  x.requireNumeric();
  if (op.rule == Rule::kWhole && !isFloat(x.dtype())) return convert(x, x.dtype());
  const bool keepsFloat8 = op.rule == Rule::kActivation || op.rule == Rule::kOwn;
  DType dtype = keepsFloat8 ? x.dtype() : promote(x.dtype(), x.dtype());
  if (op.rule == Rule::kPredicate) dtype = floatType(dtype);  // Rounding keeps an integer finite, and not 0.
  return run(op.kernels, typesFor(op.rule, dtype), x, op.cost);
}

Tensor binary(const ElementwiseOp& op, const Tensor& a, const Operand& b) {
  a.requireNumeric();
  if (b.tensor != nullptr) b.tensor->requireNumeric();
  if (op.rule == Rule::kPredicate || op.rule == Rule::kSwappedPredicate) return compare(op, a, b);
  const DType stored = a.dtype();
  if (op.halves != nullptr && (stored == DType::kFloat16 || stored == DType::kBFloat16) &&
      b.tensor != nullptr && b.tensor->dtype() == stored) {
    Tensor out(stored, broadcastShapes(a.shape(), b.tensor->shape()));
    const kernels::MapKernel kernel = stored == DType::kFloat16 ? op.halves->float16 : op.halves->bfloat16;
    map(kernel, {out, stored}, {{a, stored}, {*b.tensor, stored}}, op.cost);
    return out;
  }
  const Types types = typesFor(op.rule, op.rule == Rule::kLogical ? DType::kBool : promoteWith(a.dtype(), b));
  if (b.tensor != nullptr) return run(op.kernels, types, a, *b.tensor, op.cost);
  return run(op.kernels, types, a, tensorOf(b, types.result, types.in), op.cost);
}

Tensor clip(const Tensor& x, const std::optional<Operand>& low, const std::optional<Operand>& high) {
  x.requireNumeric();
  DType result = promote(x.dtype(), x.dtype());
  // Tensors first, since a weak scalar yields to whatever they give.
  for (const bool tensors : {true, false}) {
    for (const auto* bound : {&low, &high}) {
      if (*bound && ((*bound)->tensor != nullptr) == tensors) result = promoteWith(result, **bound);
    }
  }
  const DType compute = computeType(result);
  const auto boundOr = [&](const std::optional<Operand>& bound, double none) {
    if (!bound) return scalarTensor(none, compute);
    // As in NumPy, a bound beyond the dtype's range on its own side simply never applies.
    const Scalar& scalar = bound->scalar;
    const bool idle = bound->tensor == nullptr && isInteger(result) && !scalar.fits(result) &&
                      (scalar.value < 0) == (none < 0);
    return idle ? scalarTensor(none, compute) : tensorOf(*bound, result, compute);
  };
  const Tensor least = boundOr(low, -INFINITY);
  const Tensor most = boundOr(high, INFINITY);
  Tensor out(result, broadcastShapes(broadcastShapes(x.shape(), least.shape()), most.shape()));
  map(forType(kernels::kClip, compute), {out, compute}, {{x, compute}, {least, compute}, {most, compute}});
  return out;
}

Tensor where(const Tensor& condition, const Operand& a, const Operand& b) {
  condition.requireNumeric();
  DType dtype = promote(a.scalar.defaultType(), b.scalar.defaultType());
  if (a.tensor != nullptr && b.tensor != nullptr) {
    dtype = commonType(a.tensor->dtype(), b.tensor->dtype());
  } else if (a.tensor != nullptr || b.tensor != nullptr) {
    dtype = a.tensor != nullptr ? promoteWith(a.tensor->dtype(), b) : promoteWith(b.tensor->dtype(), a);
  }
  const Tensor ifTrue = tensorOf(a, dtype, dtype);
  const Tensor ifFalse = tensorOf(b, dtype, dtype);
  Tensor out(dtype, broadcastShapes(broadcastShapes(condition.shape(), ifTrue.shape()), ifFalse.shape()));
  map(kernels::selectKernel(byteSize(dtype)), {out, dtype},
      {{condition, DType::kBool}, {ifTrue, dtype}, {ifFalse, dtype}});
  return withOwnText(std::move(out));
}

Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& x) {
  return run(kernels, computedIn(dtype), x, kCheap);
}

Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& a, const Operand& b) {
  return run(kernels, computedIn(dtype), a, tensorOf(b, dtype, computeType(dtype)), kCheap);
}

}  // namespace ht
