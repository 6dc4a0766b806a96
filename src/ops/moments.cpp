#include "ops/moments.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "drivers/copy.h"
#include "drivers/finite.h"
#include "drivers/fold.h"
#include "drivers/lines.h"
#include "drivers/matrix.h"
#include "kernels/binary.h"
#include "kernels/convert.h"
#include "kernels/unary.h"
#include "ops/create.h"
#include "ops/elementwise.h"
#include "tensor/views.h"

namespace ht {
namespace {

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

// The product of a range of elements, with its exponent kept apart so that only the end can leave the range.
double unboundedProduct(const Tensor& x, size_t start, size_t count) {
  int64_t exponent = 0;
  const auto tamed = [&](double value) {
    if (std::abs(value) > 0x1p-500 && std::abs(value) < 0x1p500) return value;
    int taken = 0;
    value = std::frexp(value, &taken);
    exponent += taken;
    return value;
  };
  double product = 1;
  Block block;
  forEachPiece(count, kBlockSize, [&](size_t done, size_t length) {
    readRange(x, start + done, length, DType::kFloat64, &block);
    for (const double value : std::span(block.as<double>(), length)) product = tamed(product * tamed(value));
  });
  return std::ldexp(product, static_cast<int>(std::clamp<int64_t>(exponent, INT16_MIN, INT16_MAX)));
}

}  // namespace

Tensor foldMapped(const Tensor& x, AxisSet axes, const kernels::PerCompute<kernels::Reducer>& reducers,
                  const kernels::MapKernels& kernels, DType dtype, const Tensor* first,
                  const Tensor* second) {
  const Prelude prelude{.kernel = forType(kernels, dtype), .dtype = dtype, .first = first, .second = second};
  return fold(x, axes, {.reducers = reducers, .dtype = dtype, .prelude = prelude});
}

void clampInPlace(const Tensor& values, double low, double high) {
  forType(kernels::kClamp, values.dtype())(values.data(), values.data(), values.size(), low, high);
}

Tensor sumOver(const Tensor& x, AxisSet axes, DType dtype, double divisor) {
  const auto count = static_cast<double>(foldedCount(x, axes));
  Tensor quotient = fold(x, axes, {.reducers = kernels::kSum, .dtype = dtype});
  const bool mayOverflow = facts(x.dtype()).largest * count > facts(dtype).largest && !allFinite(quotient);
  if (divisor != 1) quotient = apply(kernels::kDiv, dtype, quotient, divisor);
  if (!mayOverflow) return quotient;
  // Dividing first by a power of two is exact, but for values too small to count in a sum that overflowed.
  const double shrink = std::ldexp(1, std::ilogb(count) + 1);
  forEachSlab(x, quotient, axes, [&](const Tensor& from, const Tensor& to) {
    if (allFinite(to)) return;
    const Tensor shrinks = full(dtype, to.shape(), {.value = shrink});
    const Tensor shrunk = foldMapped(from, axes, kernels::kSum, kernels::kDiv, dtype, &shrinks);
    copyElements(to,
                 apply(kernels::kFiniteOr, dtype, to, apply(kernels::kDiv, dtype, shrunk, divisor / shrink)));
  });
  return quotient;
}

Tensor product(const Tensor& x, AxisSet axes, DType dtype) {
  Tensor products = fold(x, axes, {.reducers = kernels::kProduct, .dtype = dtype, .identity = 1});
  const auto count = static_cast<size_t>(foldedCount(x, axes));
  const Tensor lines = moveToEnd(x, axes);
  const auto redo = [&]<class T>(T* results) {
    for (size_t i = 0; i < products.size(); ++i) {
      if (!std::isnormal(results[i])) results[i] = unboundedProduct(lines, i * count, count);
    }
  };
  dtype == DType::kFloat32 ? redo(products.data<float>()) : redo(products.data<double>());
  return products;
}

Tensor exactMean(const Tensor& x, AxisSet axes, DType dtype) {
  const auto count = static_cast<double>(foldedCount(x, axes));
  const Tensor rough = sumOver(x, axes, dtype, count);
  const Tensor rest = foldMapped(x, axes, kernels::kSum, kernels::kSub, dtype, &rough);
  // Deviations that overflow dwarf the correction.
  const Tensor corrected = apply(kernels::kAdd, dtype, rough, apply(kernels::kDiv, dtype, rest, count));
  return allFinite(corrected) ? corrected : apply(kernels::kFiniteOr, dtype, corrected, rough);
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
