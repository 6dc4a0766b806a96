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

// Into an integer dtype, the values round down if `floors`, and else toward zero.
Tensor progression(DType dtype, int64_t count, double first, double step, double last, bool floors) {
  for (const double end : {first, last}) {
    if (count > 0) Scalar{.value = floors ? std::floor(end) : std::trunc(end)}.requireFits(dtype);
  }
  return generate(dtype, {count}, kCostly, [&](double* values, size_t start, size_t length) {
    for (size_t i = 0; i < length; ++i) values[i] = first + (static_cast<double>(start + i) * step);
    if (int64_t{start} + length == count) values[length - 1] = last;
    if (start == 0) values[0] = first;
    for (size_t i = 0; floors && i < length; ++i) values[i] = std::floor(values[i]);
  });
}

void requireFloat(DType dtype) {
  if (!isFloat(dtype)) fail(ErrorCode::kDType, {"needs a float dtype, got ", name(dtype)});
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
  const double count = std::clamp(std::ceil((stop - start) / step), 0.0, 0x1p53 - 1);
  return progression(dtype, static_cast<int64_t>(count), start, step, start + ((count - 1) * step), false);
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

}  // namespace ht
