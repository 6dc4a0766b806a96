#include "ops/create.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/random.h"

namespace ht {
namespace {

// fill(values, start, count) gives float64 values, which are rounded once.
Tensor generate(DType dtype, const Dims& shape, double cost,
                FunctionRef<void(double*, size_t, size_t)> fill) {
  requireNumeric(dtype);
  Tensor out(dtype, shape);
  parallelPieces(out.size(), kBlockSize, cost, [&](size_t start, size_t count) {
    Block block;
    fill(block.as<double>(), start, count);
    writeRange(out, start, count, DType::kFloat64, &block);
  });
  return out;
}

// first + count * step. Where the product alone overflows, both are halved first.
double along(double first, double count, double step) {
  const double distance = count * step;
  return std::isinf(distance) ? 2 * ((first / 2) + (count * (step / 2))) : first + distance;
}

// Into an integer dtype, the values round down if `floors`, and else toward zero.
Tensor progression(DType dtype, int64_t count, double first, double step, double last, bool floors) {
  for (const double end : {first, last}) {
    if (count > 0) Scalar{.value = floors ? std::floor(end) : std::trunc(end)}.requireFits(dtype);
  }
  return generate(dtype, {count}, kCostly, [&](double* values, size_t start, size_t length) {
    for (size_t i = 0; i < length; ++i) values[i] = along(first, start + i, step);
    if (int64_t{start} + length == count) values[length - 1] = last;
    if (start == 0) values[0] = first;
    for (size_t i = 0; floors && i < length; ++i) values[i] = std::floor(values[i]);
  });
}

// The low 64 bits of a whole number below 2^64 in size.
uint64_t wrapped(double value) {
  const auto magnitude = static_cast<uint64_t>(std::abs(value));
  return value < 0 ? 0 - magnitude : magnitude;
}

// In integers, since float64 skips some from 2^53 on. There is at least one value.
Tensor integerRange(DType dtype, double start, double stop, double step, double roughCount) {
  if (std::trunc(start) != start || std::trunc(step) != step) {
    fail(ErrorCode::kArgument, {"start and step must be integers in a range that passes 2^53"});
  }
  Scalar{.value = start}.requireFits(dtype);
  const bool rises = step > 0;
  const double lowest = dtype == DType::kInt64 ? -0x1p63 : 0;
  const bool stopsWithin = stop >= lowest && stop < facts(dtype).largest;
  // The farthest integer that comes before the stop and fits.
  uint64_t end = wrapped(lowest) - (rises ? 1 : 0);
  if (stopsWithin) end = rises ? wrapped(std::ceil(stop)) - 1 : wrapped(std::floor(stop)) + 1;
  const uint64_t span = rises ? end - wrapped(start) : wrapped(start) - end;
  const uint64_t steps = std::abs(step) < 0x1p64 ? span / wrapped(std::abs(step)) : 0;
  const auto count = static_cast<int64_t>(std::min<uint64_t>(steps, kMaxElements) + 1);
  if (!stopsWithin && count <= kMaxElements && count < roughCount)
    fail(ErrorCode::kArgument, {"the last value does not fit ", name(dtype)});

  Tensor out(dtype, {count});
  const uint64_t increment = steps > 0 ? wrapped(step) : 0;
  for (size_t i = 0; i < out.size(); ++i) out.data<uint64_t>()[i] = wrapped(start) + (i * increment);
  return out;
}

}  // namespace

Tensor zeros(DType dtype, const Dims& shape) {
  Tensor out(dtype, shape);
  const Tensor zero(dtype, {}, Storage::Kind::kScratch);
  std::fill_n(zero.data(), byteSize(dtype), std::byte{0});
  copyElements(out, zero);
  return out;
}

Tensor full(DType dtype, const Dims& shape, const Scalar& value) {
  const Tensor element = scalarTensor(value, dtype);
  Tensor out(dtype, shape);
  copyElements(out, element);
  return out;
}

Tensor eye(DType dtype, int64_t size) {
  const Tensor one = scalarTensor(1, dtype);
  Tensor out = zeros(dtype, {size, size});
  copyElements(out.view({size}, {size + 1}), one);
  return out;
}

Tensor arange(DType dtype, double start, double stop, double step) {
  if (step == 0) fail(ErrorCode::kArgument, {"step cannot be 0"});
  const double span = stop - start;
  const double steps = std::isfinite(span) ? span / step : (stop / step) - (start / step);
  const double count = std::clamp(std::ceil(steps), 0.0, 0x1p53 - 1);
  const bool isLarge = std::max({std::abs(start), std::abs(stop), std::abs(span)}) > 0x1p53;
  if (count > 0 && isLarge && !holds(DType::kFloat64, dtype))
    return integerRange(dtype, start, stop, step, count);
  return progression(dtype, static_cast<int64_t>(count), start, step, along(start, count - 1, step), false);
}

Tensor linspace(DType dtype, double start, double stop, int64_t count) {
  const auto gaps = static_cast<double>(std::max<int64_t>(count - 1, 1));
  const double span = stop - start;
  const double step = std::isfinite(span) ? span / gaps : (stop / gaps) - (start / gaps);
  return progression(dtype, count, start, step, stop, isInteger(dtype));
}

// The values have no more bits than the dtype, so that none rounds up to 1.
Tensor randomUniform(DType dtype, const Dims& shape, uint64_t seed) {
  requireFloat(dtype);
  return generate(dtype, shape, 4, [&](double* values, size_t start, size_t count) {
    kernels::fillUniform(values, start, count, seed, facts(dtype).precision);
  });
}

Tensor randomNormal(DType dtype, const Dims& shape, uint64_t seed) {
  requireFloat(dtype);
  return generate(dtype, shape, 30, [&](double* values, size_t start, size_t count) {
    kernels::fillNormal(values, start, count, seed);
  });
}

Tensor randomIntegers(DType dtype, int64_t low, int64_t high, const Dims& shape, uint64_t seed) {
  if (!isInteger(dtype)) fail(ErrorCode::kDType, {"needs an integer dtype, got ", name(dtype)});
  if (low >= high) fail(ErrorCode::kArgument, {"low must be less than high, got ", low, " and ", high});
  for (const int64_t end : {low, high - 1}) Scalar{.value = static_cast<double>(end)}.requireFits(dtype);
  Tensor out(dtype, shape);
  parallelPieces(out.size(), kBlockSize, 15, [&](size_t start, size_t count) {
    Block block;
    kernels::fillIntegers(block.as<int64_t>(), start, count, seed, low, high - low);
    writeRange(out, start, count, DType::kInt64, &block);
  });
  return out;
}

Tensor permutation(uint64_t count, uint64_t seed) {
  Tensor out(DType::kInt32, {static_cast<int64_t>(count)});
  kernels::fillPermutation(out.data<uint32_t>(), count, seed);
  return out;
}

}  // namespace ht
