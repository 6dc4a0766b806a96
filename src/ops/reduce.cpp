#include "ops/reduce.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/difference.h"
#include "drivers/fold.h"
#include "drivers/lines.h"
#include "kernels/binary.h"
#include "kernels/unary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/create.h"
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

Tensor total(const Tensor& x, AxisSet axes, bool multiplies, DType wide) {
  if (isFloat(wide)) return multiplies ? product(x, axes, wide) : sumOver(x, axes, wide);
  return fold(x, axes,
              {.reducers = multiplies ? kernels::kProduct : kernels::kSum,
               .dtype = wide,
               .identity = multiplies ? 1.0 : 0.0});
}

// Values with the same spread, which float64 can tell apart: large 64-bit integers less the first of their
// line.
Tensor withExactSpread(const Tensor& x, AxisSet axes) {
  if (holds(DType::kFloat64, x.dtype()) || x.empty()) return x;
  Tensor firsts = x;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (contains(axes, axis)) firsts = narrow(firsts, axis, 0, 1);
  }
  // In a line that starts below 2^52, a value that float64 rounds is too far off for that to matter.
  if (allClose(firsts, scalarTensor(0, DType::kFloat64), 0, 0x1p52)) return x;
  Tensor offsets(DType::kFloat64, x.shape(), Storage::Kind::kScratch);
  mapDifferences(forType(kernels::kAdd, DType::kFloat64), {offsets, DType::kFloat64}, x, firsts);
  return offsets;
}

Tensor statistic(Reduction reduction, const Tensor& x, AxisSet axes, DType wide, double ddof) {
  const auto count = static_cast<double>(foldedCount(x, axes));
  if (reduction == Reduction::kMean) return sumOver(x, axes, wide, count);
  if (reduction == Reduction::kLogSumExp) {
    // An infinite shift would make NaN of what is simply infinite.
    const Tensor shift = largest(x, axes, wide);
    clampInPlace(shift, -facts(wide).largest, facts(wide).largest);
    const Tensor logSum = apply(kernels::kLog, wide, sumOfExponentials(x, axes, shift));
    return apply(kernels::kAdd, wide, logSum, shift);
  }

  std::optional<Tensor> centre;
  if (reduction != Reduction::kNorm) centre = exactMean(x, axes, wide);
  auto [squares, scale] = sumOfSquares(x, axes, wide, centre ? &*centre : nullptr);
  if (centre) squares = apply(kernels::kDiv, wide, squares, std::max(count - ddof, 0.0));
  squares = reduction == Reduction::kVariance ? apply(kernels::kMul, wide, squares, scale)
                                              : apply(kernels::kSqrt, wide, squares);
  return apply(kernels::kMul, wide, squares, scale);
}

void requireElements(const Tensor& x, AxisSet axes) {
  if (foldedCount(x, axes) == 0) fail(ErrorCode::kShape, {"has no answer over an empty axis of ", x.shape()});
}

// In float64, which spares the narrower floats the second passes that `statistic` makes.
Tensor reduceNumbers(Reduction reduction, const Tensor& x, AxisSet axes, double ddof) {
  constexpr DType kWide = DType::kFloat64;
  const bool selects = reduction == Reduction::kMax || reduction == Reduction::kMin;
  const bool greatest = reduction == Reduction::kMax;
  if (selects) requireElements(x, axes);
  const Tensor neutral =
      full(kWide, foldedShape(x, axes), {.value = !selects ? 0 : (greatest ? -INFINITY : INFINITY)});
  const auto& reducers = !selects ? kernels::kSum : (greatest ? kernels::kLargest : kernels::kSmallest);
  Tensor result = foldMapped(x, axes, reducers, kernels::kNumberOr, kWide, &neutral);
  if (reduction == Reduction::kSum) return result;

  Tensor count = foldMapped(x, axes, kernels::kSum, kernels::kOneIfNumber, kWide, nullptr);
  if (!selects) result = apply(kernels::kDiv, kWide, result, count);
  if (reduction == Reduction::kVariance || reduction == Reduction::kStd) {
    count = apply(kernels::kSub, kWide, count, ddof);
    clampInPlace(count, 0, INFINITY);
    result =
        apply(kernels::kDiv, kWide,
              foldMapped(x, axes, kernels::kSum, kernels::kSquaredDeviationIfNumber, kWide, &result), count);
    if (reduction == Reduction::kStd) result = apply(kernels::kSqrt, kWide, result);
  }
  // 0 / 0 makes NaN of a line with too few numbers.
  return apply(kernels::kMul, kWide, result, apply(kernels::kDiv, kWide, count, count));
}

Tensor extreme(const Tensor& x, AxisSet axes, bool greatest) {
  requireElements(x, axes);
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
  return fold(x, axes, how);
}

DType resultType(Reduction reduction, const Tensor& x, std::optional<DType> asked) {
  switch (reduction) {
    case Reduction::kSum:
    case Reduction::kProd:
      return totalType(x, asked);
    case Reduction::kMax:
    case Reduction::kMin:
      return x.dtype();
    case Reduction::kAll:
    case Reduction::kAny:
      return DType::kBool;
    case Reduction::kArgMax:
    case Reduction::kArgMin:
      return DType::kInt32;
    default:
      return statisticType(x, asked);
  }
}

// Gives a compute type, with the axes kept.
Tensor reduceWide(Reduction reduction, const Tensor& x, AxisSet axes, DType result, double ddof) {
  const DType wide = accumulatorFor(x.dtype(), result);
  switch (reduction) {
    case Reduction::kSum:
    case Reduction::kProd:
      return total(x, axes, reduction == Reduction::kProd, wide);
    case Reduction::kMax:
    case Reduction::kMin:
      return extreme(x, axes, reduction == Reduction::kMax);
    case Reduction::kAll:
    case Reduction::kAny:
      return truth(x, axes, reduction == Reduction::kAll);
    case Reduction::kArgMax:
    case Reduction::kArgMin:
      return positionOfExtreme(x, axes, reduction == Reduction::kArgMax);
    case Reduction::kVariance:
    case Reduction::kStd:
      return statistic(reduction, withExactSpread(x, axes), axes, wide, ddof);
    default:
      return statistic(reduction, x, axes, wide, ddof);
  }
}

// The steps of a reduction each make a value for every line, so many lines are taken a slab at a time.
Tensor reduceKeepingAxes(Reduction reduction, const Tensor& x, AxisSet axes, const ReduceOptions& options) {
  const DType result = resultType(reduction, x, options.dtype);
  const bool skips = options.skipNaN && isFloat(x.dtype()) && isFloat(result);
  const auto wideOf = [&](const Tensor& part) {
    return skips ? reduceNumbers(reduction, part, axes, options.ddof)
                 : reduceWide(reduction, part, axes, result, options.ddof);
  };
  const bool isOneStep =
      (reduction == Reduction::kSum || reduction == Reduction::kMax || reduction == Reduction::kMin) &&
      result == accumulatorFor(x.dtype(), result);
  if (isOneStep && !skips) return wideOf(x);
  Dims shape = foldedShape(x, axes);
  if (elementCount(shape) <= int64_t{kSlabLines}) return convertIfNeeded(wideOf(x), result);
  Tensor out(result, std::move(shape));
  forEachSlab(x, out, axes, [&](const Tensor& from, const Tensor& to) { copyElements(to, wideOf(from)); });
  return out;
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

DType statisticType(const Tensor& x, std::optional<DType> asked) {
  x.requireNumeric();
  const DType usual = computeType(floatType(x.dtype()));
  if (asked && !isFloat(*asked))
    fail(ErrorCode::kDType, {"needs a float dtype for ", x.shape(), ", got ", name(*asked)});
  return asked.value_or(usual);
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
