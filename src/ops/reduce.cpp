#include "ops/reduce.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "drivers/fold.h"
#include "kernels/binary.h"
#include "kernels/unary.h"
#include "ops/convert.h"
#include "ops/elementwise.h"
#include "ops/moments.h"
#include "tensor/views.h"

namespace ht {
namespace {

// A float result is computed in float64 if either end needs more than float32 holds.
DType accumulatorFor(DType input, DType result) {
  if (!isFloat(result)) return computeType(result);
  return computeType(input) == DType::kFloat32 ? computeType(result) : DType::kFloat64;
}

Tensor total(const Tensor& x, AxisSet axes, bool product, std::optional<DType> dtype) {
  const DType result = totalType(x, dtype);
  const Fold how{.reducers = product ? kernels::kProduct : kernels::kSum,
                 .dtype = accumulatorFor(x.dtype(), result),
                 .identity = product ? 1.0 : 0.0};
  return convertIfNeeded(fold(x, axes, how), result);
}

Tensor statistic(Reduction reduction, const Tensor& x, AxisSet axes, const ReduceOptions& options) {
  const DType result = options.dtype.value_or(computeType(floatType(x.dtype())));
  if (!isFloat(result))
    fail(ErrorCode::kDType, {"needs a float dtype for ", x.shape(), ", got ", name(result)});
  const DType wide = accumulatorFor(x.dtype(), result);
  const auto count = static_cast<double>(foldedCount(x, axes));

  if (reduction == Reduction::kMean) return convertIfNeeded(mean(x, axes, wide), result);
  if (reduction == Reduction::kLogSumExp) {
    // An infinite shift would make NaN of what is simply infinite.
    const Tensor shift = largest(x, axes, wide);
    clampInPlace(shift, -facts(wide).largest, facts(wide).largest);
    const Tensor logSum = apply(kernels::kLog, wide, sumOfExponentials(x, axes, shift));
    return convertIfNeeded(apply(kernels::kAdd, wide, logSum, shift), result);
  }

  std::optional<Tensor> centre;
  if (reduction != Reduction::kNorm) centre = exactMean(x, axes, wide);
  auto [squares, scale] = sumOfSquares(x, axes, wide, centre ? &*centre : nullptr);
  if (centre) squares = apply(kernels::kDiv, wide, squares, std::max(count - options.ddof, 0.0));
  squares = reduction == Reduction::kVariance ? apply(kernels::kMul, wide, squares, scale)
                                              : apply(kernels::kSqrt, wide, squares);
  return convertIfNeeded(apply(kernels::kMul, wide, squares, scale), result);
}

Tensor extreme(const Tensor& x, AxisSet axes, bool greatest) {
  if (foldedCount(x, axes) == 0) fail(ErrorCode::kShape, {"has no answer over an empty axis of ", x.shape()});
  return fold(
      x, axes,
      {.reducers = greatest ? kernels::kLargest : kernels::kSmallest, .dtype = computeType(x.dtype())});
}

Tensor positionOfExtreme(const Tensor& x, AxisSet axes, bool greatest) {
  requireIndexable(foldedCount(x, axes), x);
  if (std::popcount(axes) > 1 && !x.empty()) {
    const Tensor flat = positionOfExtreme(reshape(x, {-1}), onlyAxis(0), greatest);
    return reshape(flat, Dims(x.rank(), 1));
  }
  const Tensor wanted = extreme(x, axes, greatest);
  const Prelude prelude{.kernel = forType(kernels::kPositionOf, wanted.dtype()),
                        .dtype = wanted.dtype(),
                        .first = &wanted,
                        .positions = true};
  return fold(x, axes, {.reducers = kernels::kSmallest, .dtype = DType::kInt32, .prelude = prelude});
}

Tensor truth(const Tensor& x, AxisSet axes, bool all) {
  const DType dtype = computeType(x.dtype());
  const Fold how{.reducers = all ? kernels::kSmallest : kernels::kLargest,
                 .dtype = DType::kInt32,
                 .identity = all ? 1.0 : 0.0,
                 .prelude = {.kernel = forType(kernels::kTruthValue, dtype), .dtype = dtype}};
  return convert(fold(x, axes, how), DType::kBool);
}

Tensor reduceKeepingAxes(Reduction reduction, const Tensor& x, AxisSet axes, const ReduceOptions& options) {
  switch (reduction) {
    case Reduction::kSum:
    case Reduction::kProd:
      return total(x, axes, reduction == Reduction::kProd, options.dtype);
    case Reduction::kMax:
    case Reduction::kMin:
      return convertIfNeeded(extreme(x, axes, reduction == Reduction::kMax), x.dtype());
    case Reduction::kAll:
    case Reduction::kAny:
      return truth(x, axes, reduction == Reduction::kAll);
    case Reduction::kArgMax:
    case Reduction::kArgMin:
      return positionOfExtreme(x, axes, reduction == Reduction::kArgMax);
    default:
      return statistic(reduction, x, axes, options);
  }
}

}  // namespace

DType totalType(const Tensor& x, std::optional<DType> asked) {
  x.requireNumeric();
  if (asked == DType::kBool || asked == DType::kString) {
    fail(ErrorCode::kDType, {"cannot accumulate ", x.shape(), " in ", name(*asked)});
  }
  if (asked) return *asked;
  const DType dtype = x.dtype();
  if (facts(dtype).kind == Kind::kSigned) return DType::kInt64;
  return facts(dtype).kind == Kind::kUnsigned ? DType::kUint64 : computeType(dtype);
}

void requireIndexable(int64_t length, const Tensor& x) {
  if (length > INT32_MAX) fail(ErrorCode::kShape, {"positions in ", x.shape(), " do not fit int32"});
}

Tensor reduce(Reduction reduction, const Tensor& x, AxisSet axes, const ReduceOptions& options) {
  x.requireNumeric();
  const Tensor kept = reduceKeepingAxes(reduction, x, axes, options);
  return options.keepDims ? kept : squeeze(kept, axes);
}

}  // namespace ht
