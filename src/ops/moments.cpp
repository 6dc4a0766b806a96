#include "ops/moments.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "drivers/copy.h"
#include "drivers/fold.h"
#include "kernels/binary.h"
#include "kernels/convert.h"
#include "kernels/unary.h"
#include "ops/create.h"
#include "ops/elementwise.h"

namespace ht {
namespace {

Tensor foldMapped(const Tensor& x, AxisSet axes, const kernels::PerCompute<kernels::Reducer>& reducers,
                  const kernels::MapKernels& kernels, DType dtype, const Tensor* first,
                  const Tensor* second = nullptr) {
  const Prelude prelude{.kernel = forType(kernels, dtype), .dtype = dtype, .first = first, .second = second};
  return fold(x, axes, {.reducers = reducers, .dtype = dtype, .prelude = prelude});
}

// Above this, squares that underflowed are too small to have changed the sum.
double safeSum(DType dtype) { return dtype == DType::kFloat32 ? 0x1p-80 : 0x1p-900; }

bool allWithin(const Tensor& values, double low, double high) {
  const auto within = [&]<class T>(const T* data) {
    return std::all_of(data, data + values.size(), [&](T value) { return value >= low && value <= high; });
  };
  return values.dtype() == DType::kFloat32 ? within(values.data<float>()) : within(values.data<double>());
}

// Rounds normal, positive values down to powers of two, by which scaling is exact.
template <class T, class Bits>
void clearFractions(const Tensor& values) {
  constexpr Bits kExponent = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  for (Bits& bits : std::span(values.data<Bits>(), values.size())) bits &= kExponent;
}

}  // namespace

void clampInPlace(const Tensor& values, double low, double high) {
  forType(kernels::kClamp, values.dtype())(values.data(), values.data(), values.size(), low, high);
}

Tensor mean(const Tensor& x, AxisSet axes, DType dtype) {
  const auto count = static_cast<double>(foldedCount(x, axes));
  const Tensor sum = fold(x, axes, {.reducers = kernels::kSum, .dtype = dtype});
  const double limit = facts(dtype).largest;
  if (allWithin(sum, -limit, limit)) return apply(kernels::kDiv, dtype, sum, count);
  // The sum may have overflowed where the mean would not. Dividing first by a power of two is exact.
  const double shrink = std::ldexp(1, std::ilogb(count) + 1);
  const Tensor shrinks = full(dtype, sum.shape(), {.value = shrink});
  return apply(kernels::kDiv, dtype, foldMapped(x, axes, kernels::kSum, kernels::kDiv, dtype, &shrinks),
               count / shrink);
}

Tensor exactMean(const Tensor& x, AxisSet axes, DType dtype) {
  const auto count = static_cast<double>(foldedCount(x, axes));
  const Tensor rough = mean(x, axes, dtype);
  const Tensor rest = foldMapped(x, axes, kernels::kSum, kernels::kSub, dtype, &rough);
  return apply(kernels::kAdd, dtype, rough, apply(kernels::kDiv, dtype, rest, count));
}

Squares sumOfSquares(const Tensor& x, AxisSet axes, DType dtype, const Tensor* centre, double leastScale) {
  const double limit = facts(dtype).largest;
  Tensor sum = foldMapped(x, axes, kernels::kSum,
                          centre != nullptr ? kernels::kSquaredDeviation : kernels::kSquare, dtype, centre);
  if (allWithin(sum, safeSum(dtype), limit)) return {.sum = std::move(sum), .scale = scalarTensor(1, dtype)};

  const Tensor middle = centre != nullptr ? *centre : zeros(dtype, sum.shape());
  Tensor scale = foldMapped(x, axes, kernels::kLargest, kernels::kAbsDeviation, dtype, &middle);
  const bool single = dtype == DType::kFloat32;
  clampInPlace(scale, std::clamp<double>(leastScale, single ? FLT_MIN : DBL_MIN, limit), limit);
  (single ? clearFractions<float, uint32_t> : clearFractions<double, uint64_t>)(scale);
  return {.sum = foldMapped(x, axes, kernels::kSum, kernels::kScaledSquaredDeviation, dtype, &middle, &scale),
          .scale = scale};
}

Tensor largest(const Tensor& x, AxisSet axes, DType dtype) {
  return fold(x, axes, {.reducers = kernels::kLargest, .dtype = dtype});
}

Tensor sumOfExponentials(const Tensor& x, AxisSet axes, const Tensor& shift) {
  return foldMapped(x, axes, kernels::kSum, kernels::kExpDeviation, shift.dtype(), &shift);
}

}  // namespace ht
