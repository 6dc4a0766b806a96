#include "ops/elementwise.h"

#include <cmath>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/difference.h"
#include "drivers/map.h"
#include "kernels/binary.h"
#include "kernels/power.h"
#include "ops/convert.h"
#include "ops/create.h"
#include "ops/gather.h"
#include "tensor/views.h"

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
    case Rule::kBits:
    case Rule::kShift:
    case Rule::kCount: {
      if (isFloat(promoted)) fail(ErrorCode::kDType, {"needs integers or bool, got ", name(promoted)});
      Types types = typesFor(rule == Rule::kShift ? Rule::kBoolAsInt8 : Rule::kSame, promoted);
      if (rule == Rule::kCount) types.result = DType::kUint8;
      return types;
    }
    case Rule::kPredicate:
      return {.result = DType::kBool, .in = computeType(promoted), .out = DType::kBool};
    case Rule::kLogical:
      return {.result = DType::kBool, .in = DType::kBool, .out = DType::kBool};
    default:
      return computedIn(promoted);
  }
}

Types typesFor(const ElementwiseOp& op, DType promoted) {
  Types types = typesFor(op.rule, promoted);
  if (forType(op.kernels, types.in) == nullptr) types.in = types.out = DType::kFloat64;
  return types;
}

DType promoteWith(DType dtype, const Operand& other) {
  if (other.yields && isFloat(dtype)) return promote(dtype, dtype);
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

// An input that `out` can be written beside. It may lie just where `out` does, since each element is read
// first.
Tensor readableBeside(const Tensor& out, const Tensor& input) {
  const bool isSame = input.data() == out.data() && byteSize(input.dtype()) == byteSize(out.dtype()) &&
                      input.shape() == out.shape() && input.strides() == out.strides();
  return isSame || !out.mayOverlap(input) ? input : scratchCopy(input);
}

void requireOut(const Tensor& out, DType result, const Dims& shape) {
  out.requireWritable();
  if (out.shape() != shape) fail(ErrorCode::kShape, {"out is ", out.shape(), ", but the result is ", shape});
  // PyTorch's rule: a result may be narrowed, but a float cannot become an integer, nor an integer bool.
  const auto category = [](DType dtype) { return isFloat(dtype) ? 2 : static_cast<int>(isInteger(dtype)); };
  if (category(out.dtype()) < category(result)) {
    fail(ErrorCode::kDType, {"out is ", name(out.dtype()), ", but the result is ", name(result)});
  }
}

// A null `out` asks for a new tensor.
Tensor run(kernels::MapKernel kernel, const Types& types, const Tensor& a, const Tensor& b, double cost,
           const Tensor* out = nullptr) {
  Dims shape = broadcastShapes(a.shape(), b.shape());
  if (out == nullptr) {
    Tensor result(types.result, std::move(shape));
    map(kernel, {result, types.out}, {{a, types.in}, {b, types.in}}, cost);
    return result;
  }
  requireOut(*out, types.result, shape);
  mapInto(kernel, {*out, types.out}, types.result,
          {{readableBeside(*out, a), types.in}, {readableBeside(*out, b), types.in}}, cost);
  return *out;
}

// A number beside a float is rounded to its compute type, as in NumPy. Any other is compared exactly: a
// fraction in float64, and an integer beyond the tensor's range as an infinity.
Tensor comparand(const Scalar& scalar, DType dtype) {
  const DType compute = computeType(dtype);
  if (isFloat(dtype)) {
    const DType integer = scalar.value < 0 ? DType::kInt64 : DType::kUint64;
    if (scalar.kind != Scalar::Kind::kBigInt) return scalarTensor(scalar, compute);
    return scalarTensor(scalar, scalar.fits(integer) ? integer : DType::kFloat64);
  }
  if (scalar.isWhole() && scalar.fits(compute)) return scalarTensor(scalar, compute);
  return scalarTensor(scalar.isWhole() ? scalar.value * INFINITY : scalar.value, DType::kFloat64);
}

// The compute type that has every value of both, if there is one.
std::optional<DType> exactType(DType a, DType b) {
  const DType promoted = computeType(promote(a, b));
  if (!isFloat(promoted)) return promoted;
  for (const DType dtype : {promoted, DType::kFloat64}) {
    if (holds(dtype, a) && holds(dtype, b)) return dtype;
  }
  return std::nullopt;
}

Tensor compare(const ElementwiseOp& op, const Tensor& a, const Operand& operand) {
  const Tensor b = operand.tensor != nullptr ? *operand.tensor : comparand(operand.scalar, a.dtype());
  const std::optional<DType> dtype = exactType(a.dtype(), b.dtype());
  Tensor out(DType::kBool, broadcastShapes(a.shape(), b.shape()));
  const Tensor& left = op.swapped ? b : a;
  const Tensor& right = op.swapped ? a : b;
  if (dtype) {
    map(forType(op.kernels, *dtype), {out, DType::kBool}, {{left, *dtype}, {right, *dtype}}, op.cost);
  } else {
    mapDifferences(forType(op.kernels, DType::kFloat64), {out, DType::kBool}, left, right);
  }
  return out;
}

}  // namespace

Tensor unary(const ElementwiseOp& op, const Tensor& x) {
  x.requireNumeric();
  if (op.rule == Rule::kWhole && !isFloat(x.dtype())) return convert(x, x.dtype());
  const bool keepsFloat8 = op.rule == Rule::kActivation || op.rule == Rule::kOwn;
  DType dtype = keepsFloat8 ? x.dtype() : promote(x.dtype(), x.dtype());
  if (op.rule == Rule::kPredicate) dtype = floatType(dtype);  // Rounding keeps an integer finite, and not 0.
  return run(op.kernels, typesFor(op, dtype), x, op.cost);
}

Tensor binary(const ElementwiseOp& op, const Tensor& a, const Operand& b, const Tensor* out) {
  a.requireNumeric();
  if (b.tensor != nullptr) b.tensor->requireNumeric();
  if (op.rule == Rule::kPredicate) return compare(op, a, b);
  Types types = typesFor(op, op.rule == Rule::kLogical ? DType::kBool : promoteWith(a.dtype(), b));
  kernels::MapKernel kernel = forType(op.kernels, types.in);
  const auto runWith = [&](const Tensor& other) {
    return run(kernel, types, op.swapped ? other : a, op.swapped ? a : other, op.cost, out);
  };
  if (b.tensor == nullptr) {
    const kernels::MapKernel shorter =
        op.withScalar != nullptr ? op.withScalar(computeOf(types.in), b.scalar.value) : nullptr;
    if (shorter != nullptr) kernel = shorter;
    return runWith(tensorOf(b, types.result, types.in));
  }
  const DType stored = a.dtype();
  if (op.halves != nullptr && (stored == DType::kFloat16 || stored == DType::kBFloat16) &&
      b.tensor->dtype() == stored) {
    kernel = stored == DType::kFloat16 ? op.halves->float16 : op.halves->bfloat16;
    types = {stored, stored, stored};
  }
  return runWith(*b.tensor);
}

Tensor nanToNum(const Tensor& x, double forNaN, std::optional<double> highest, std::optional<double> lowest) {
  x.requireNumeric();
  if (!isFloat(x.dtype())) return convert(x, x.dtype());
  const DType wide = computeType(x.dtype());
  const double largest = facts(x.dtype()).largest;
  Tensor out(x.dtype(), x.shape());
  map(forType(kernels::kFiniteStandIn, wide), {out, wide},
      {{x, wide},
       {scalarTensor(forNaN, x.dtype()), wide},
       {scalarTensor(highest.value_or(largest), x.dtype()), wide},
       {scalarTensor(lowest.value_or(-largest), x.dtype()), wide}});
  return out;
}

Tensor leak(const Tensor& x, Leak kind, double factor) {
  x.requireNumeric();
  const Types types = typesFor(Rule::kActivation, x.dtype());
  const bool isElu = kind == Leak::kElu;
  return run(forType(isElu ? kernels::kElu : kernels::kLeakyRelu, types.in), types, x,
             scalarTensor(factor, types.in), isElu ? kCostly : kCheap);
}

Tensor roundToDecimals(const Tensor& x, int64_t decimals) {
  Types types = computedIn(promote(x.dtype(), x.dtype()));
  const double power = kernels::realPower(10, std::abs(static_cast<double>(decimals)));
  if (isFloat(x.dtype())) {
    if (power > facts(types.in).largest) types.in = types.out = DType::kFloat64;
  } else if (decimals >= 0) {
    return convert(x, x.dtype());
  } else {
    types.in = types.out = widestType(x.dtype());
    if (power > facts(types.in).largest) return zeros(x.dtype(), x.shape());
  }
  const auto& kernels = decimals >= 0 ? kernels::kRoundToFraction : kernels::kRoundToMultiple;
  return run(forType(kernels, types.in), types, x, tensorOf(power, types.in, types.in), kCostly);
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
  if (a.yields != b.yields && a.tensor != nullptr && b.tensor != nullptr) {
    dtype = a.yields ? promoteWith(b.tensor->dtype(), a) : promoteWith(a.tensor->dtype(), b);
  } else if (a.tensor != nullptr && b.tensor != nullptr) {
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

void fillWhere(const Tensor& target, const Tensor& mask, const Operand& value) {
  target.requireWritable();
  const DType dtype = target.dtype();
  const Tensor values = tensorOf(value, dtype, dtype);
  requireConvertible(values.dtype(), dtype);
  requireMask(mask);
  for (const Tensor* input : {&mask, &values}) broadcastTo(*input, target.shape());
  mapInto(kernels::selectKernel(byteSize(dtype)), {target, dtype}, dtype,
          {{readableBeside(target, mask), DType::kBool},
           {readableBeside(target, values), dtype},
           {target, dtype}},
          kCheap);
}

Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& x) {
  return run(kernels, computedIn(dtype), x, kCheap);
}

Tensor apply(const kernels::MapKernels& kernels, DType dtype, const Tensor& a, const Operand& b) {
  return run(forType(kernels, dtype), computedIn(dtype), a, tensorOf(b, dtype, computeType(dtype)), kCheap);
}

}  // namespace ht
