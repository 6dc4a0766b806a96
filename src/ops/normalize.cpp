#include "ops/normalize.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/lines.h"
#include "drivers/map.h"
#include "kernels/binary.h"
#include "kernels/rows.h"
#include "kernels/unary.h"
#include "ops/convert.h"
#include "ops/elementwise.h"
#include "ops/moments.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Lines up to this long are widened whole and finished in the cache. The rest take a pass per statistic.
constexpr size_t kLongestRow = 16384;

// Many lines up to this long go side by side, since a row kernel would spend its time on starting and ending.
constexpr size_t kShortLine = 32;
constexpr size_t kManyLines = 16;

bool hasManyShortLines(const Tensor& out, size_t axis, size_t longest) {
  const auto length = static_cast<size_t>(out.shape()[axis]);
  return length <= longest && out.size() >= kManyLines * length;
}

bool suitsRowKernels(const Tensor& out, size_t axis) {
  return computeType(out.dtype()) == DType::kFloat32 && out.strides()[axis] == 1 &&
         out.shape()[axis] <= kLongestRow;
}

void mapRow(const Matrix& from, const Matrix& to, size_t length,
            FunctionRef<void(const float*, float*)> kernel) {
  alignas(16) float widened[kLongestRow];
  alignas(16) float result[kLongestRow];
  const float* row = stageRow(from, length, DType::kFloat32, widened);
  if (to.dtype == DType::kFloat32) return kernel(row, reinterpret_cast<float*>(to.data));
  kernel(row, result);
  convertRun(DType::kFloat32, result, to.dtype, to.data, length);
}

Tensor resultFor(const Tensor& x) {
  x.requireNumeric();
  return {floatType(x.dtype()), x.shape()};
}

void standardizeRows(const Tensor& x, const Tensor& out, size_t axis, kernels::RowNorm norm,
                     const Tensor* weight, const Tensor* bias) {
  alignas(16) float buffers[2][kLongestRow];
  const auto length = static_cast<size_t>(x.shape()[axis]);
  if (weight != nullptr) norm.weight = stageRow(Matrix::of(*weight), length, DType::kFloat32, buffers[0]);
  if (bias != nullptr) norm.bias = stageRow(Matrix::of(*bias), length, DType::kFloat32, buffers[1]);
  const bool halves = isFloat(x.dtype()) && byteSize(x.dtype()) == 2 && x.strides()[axis] == 1;
  forEachLine(x, out, axis, 2 * kCheap, [&](const Matrix& from, const Matrix& to, std::byte* /*scratch*/) {
    const auto* bits = reinterpret_cast<const uint16_t*>(from.data);
    if (halves && kernels::rescaleStoredRow(readAs(x.dtype()), bits, reinterpret_cast<uint16_t*>(to.data),
                                            length, norm))
      return;
    mapRow(from, to, length,
           [&](const float* row, float* result) { kernels::normalizeRow(row, result, length, norm); });
  });
}

void standardizeInPasses(const Tensor& x, const Tensor& out, AxisSet axes, const kernels::RowNorm& norm,
                         const Tensor* weight, const Tensor* bias) {
  const DType wide = computeType(out.dtype());
  const Tensor centre = norm.centred ? exactMean(x, axes, wide) : scalarTensor(0, wide);
  const double rootEpsilon = std::sqrt(norm.epsilon);
  const auto [squares, scale] = sumOfSquares(x, axes, wide, norm.centred ? &centre : nullptr, rootEpsilon);

  // sqrt(mean square + epsilon), in units of the scale.
  const Tensor margin =
      apply(kernels::kSquare, wide, apply(kernels::kDiv, wide, scalarTensor(rootEpsilon, wide), scale));
  const Tensor meanSquare = apply(kernels::kDiv, wide, squares, norm.divisor);
  const Tensor root = apply(kernels::kSqrt, wide, apply(kernels::kAdd, wide, meanSquare, margin));
  if (norm.zeroStays) clampInPlace(root, 1 / facts(wide).largest, INFINITY);

  const Tensor factor = weight != nullptr ? *weight : scalarTensor(1, wide);
  const Tensor offset = bias != nullptr ? *bias : scalarTensor(-0.0, wide);
  map(forType(kernels::kStandardize, wide), {out, wide},
      {{x, wide}, {centre, wide}, {scale, wide}, {root, wide}, {factor, wide}, {offset, wide}}, kCostly);
}

Tensor standardize(const Tensor& x, size_t axis, const kernels::RowNorm& norm, const Tensor* weight,
                   const Tensor* bias) {
  Tensor out = resultFor(x);
  if (out.empty()) return out;
  if (suitsRowKernels(out, axis) &&
      !(hasManyShortLines(out, axis, kShortLine / 4) && out.size() > kLongestRow)) {
    standardizeRows(x, out, axis, norm, weight, bias);
  } else {
    forEachSlab(x, out, onlyAxis(axis), [&](const Tensor& from, const Tensor& to) {
      standardizeInPasses(from, to, onlyAxis(axis), norm, weight, bias);
    });
  }
  return out;
}

void softmaxInPasses(const Tensor& x, const Tensor& out, size_t axis, bool logarithm) {
  const DType wide = computeType(out.dtype());
  const Tensor shift = largest(x, onlyAxis(axis), wide);
  Tensor sum = sumOfExponentials(x, onlyAxis(axis), shift);
  if (logarithm) sum = apply(kernels::kLog, wide, sum);
  map(forType(logarithm ? kernels::kLogSoftmaxStep : kernels::kSoftmaxStep, wide), {out, wide},
      {{x, wide}, {shift, wide}, {sum, wide}}, kCostly);
}

// Lines are columns here, so each step is a kernel over whole rows.
void softmaxSideBySide(const Tensor& x, const Tensor& out, size_t axis, bool logarithm) {
  constexpr size_t kStaged = 2 * kBlockSize;
  const DType wide = computeType(out.dtype());
  const auto length = static_cast<size_t>(x.shape()[axis]);
  forEachBundle(x, out, axis, kStaged / std::max<size_t>(length, 2), kCostly,
                [&](const Matrix& from, const Matrix& to, size_t width) {
                  alignas(16) std::byte buffers[3][kStaged * 8];
                  Block largest;
                  Block sum;
                  Block logSum;
                  const Matrix values = Matrix::dense(buffers[0], wide, width);
                  const Matrix shifted = Matrix::dense(buffers[1], wide, width);
                  const Matrix powers = Matrix::dense(buffers[2], wide, width);
                  const auto foldRows = [&](const kernels::PerCompute<kernels::Reducer>& reducers,
                                            const Matrix& rows, Block& total) {
                    convertRun(wide, rows.data, wide, &total, width);
                    for (size_t row = 1; row < length; ++row)
                      forType(reducers, wide).combine(&total, rows.at(row, 0).data, width);
                  };
                  const auto mapRows = [&](const kernels::MapKernels& step, const Matrix& rows,
                                           const Block& other, const Matrix& results) {
                    for (size_t row = 0; row < length; ++row) {
                      const void* const in[] = {rows.at(row, 0).data, &other};
                      forType(step, wide)(in, results.at(row, 0).data, width);
                    }
                  };
                  copyMatrix(from, values, length, width);
                  foldRows(kernels::kLargest, values, largest);
                  mapRows(kernels::kSub, values, largest, shifted);
                  const void* const exponents[] = {shifted.data};
                  forType(kernels::kExp, wide)(exponents, powers.data, length * width);
                  foldRows(kernels::kSum, powers, sum);
                  if (logarithm) {
                    const void* const sums[] = {&sum};
                    forType(kernels::kLog, wide)(sums, &logSum, width);
                    mapRows(kernels::kSub, shifted, logSum, values);
                  } else {
                    mapRows(kernels::kDiv, powers, sum, values);
                  }
                  copyMatrix(values, to, length, width);
                });
}

void requireChannels(const Tensor& x) {
  x.requireNumeric();
  if (x.rank() < 2) fail(ErrorCode::kShape, {"needs [batch, channels, ...], got ", x.shape()});
}

// A value for each channel, shaped to broadcast to x. A missing one is `otherwise`.
Tensor perChannel(const char* what, const Tensor* values, const Tensor& x, double otherwise) {
  if (values == nullptr) return broadcastTo(scalarTensor(otherwise, DType::kFloat32), {x.shape()[1], 1});
  values->requireNumeric();
  if (values->shape() != Dims{x.shape()[1]})
    fail(ErrorCode::kShape,
         {what, " ", values->shape(), " must match the channels, on axis 1 of ", x.shape()});
  return expandDims(*values, 1);
}

// [batch, channels, all the rest]. It is a copy, in the same dtype, if the layout has no such view.
Tensor asChannels(const Tensor& x) { return reshape(x, {x.shape()[0], x.shape()[1], -1}); }

}  // namespace

Tensor softmax(const Tensor& x, size_t axis, bool logarithm) {
  Tensor out = resultFor(x);
  if (out.empty()) return out;
  if (hasManyShortLines(out, axis, kShortLine)) {
    softmaxSideBySide(x, out, axis, logarithm);
    return out;
  }
  const auto length = static_cast<size_t>(x.shape()[axis]);
  const bool inDoubles = !logarithm && x.dtype() == DType::kFloat64 && x.strides()[axis] == 1 &&
                         out.strides()[axis] == 1 && length <= kLongestRow;
  if (inDoubles || suitsRowKernels(out, axis)) {
    forEachLine(x, out, axis, kCostly, [&](const Matrix& from, const Matrix& to, std::byte* /*scratch*/) {
      if (inDoubles)
        return kernels::softmaxRow(reinterpret_cast<double*>(from.data), reinterpret_cast<double*>(to.data),
                                   length);
      mapRow(from, to, length, [&](const float* row, float* result) {
        logarithm ? kernels::logSoftmaxRow(row, result, length) : kernels::softmaxRow(row, result, length);
      });
    });
    return out;
  }
  forEachSlab(x, out, onlyAxis(axis),
              [&](const Tensor& from, const Tensor& to) { softmaxInPasses(from, to, axis, logarithm); });
  return out;
}

Tensor unitLength(const Tensor& x, size_t axis) {
  return standardize(x, axis, {.zeroStays = true}, nullptr, nullptr);
}

Tensor normalizeLast(const Tensor& x, bool centred, const Tensor* weight, const Tensor* bias,
                     double epsilon) {
  if (x.rank() == 0) fail(ErrorCode::kShape, {"needs at least one axis, got ", x.shape()});
  for (const Tensor* parameter : {weight, bias}) {
    if (parameter == nullptr) continue;
    parameter->requireNumeric();
    if (parameter->shape() != Dims{x.shape().back()}) {
      fail(ErrorCode::kShape, {parameter == weight ? "weight " : "bias ", parameter->shape(),
                               " must match the last axis of ", x.shape()});
    }
  }
  const kernels::RowNorm norm{
      .centred = centred, .divisor = static_cast<double>(x.shape().back()), .epsilon = epsilon};
  return standardize(x, x.rank() - 1, norm, weight, bias);
}

Tensor batchNorm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor* weight,
                 const Tensor* bias, double epsilon) {
  requireChannels(x);
  const Tensor means = perChannel("mean", &mean, x, 0);
  const Tensor variances = perChannel("variance", &variance, x, 1);
  const Tensor weights = perChannel("weight", weight, x, 1);
  const Tensor biases = perChannel("bias", bias, x, -0.0);
  Tensor out = resultFor(x);
  if (out.empty()) return out;
  constexpr DType kExact = DType::kFloat64;
  const Tensor deviations = apply(kernels::kSqrt, kExact, apply(kernels::kAdd, kExact, variances, epsilon));
  const Tensor factors = apply(kernels::kDiv, kExact, weights, deviations);
  const DType wide = computeType(out.dtype());
  map(forType(kernels::kRescale, wide), {asChannels(out), wide},
      {{asChannels(x), wide}, {means, wide}, {factors, wide}, {biases, wide}});
  return out;
}

Tensor groupNorm(const Tensor& x, int64_t groups, const Tensor* weight, const Tensor* bias, double epsilon) {
  requireChannels(x);
  if (groups < 1) fail(ErrorCode::kArgument, {"groups must be 1 or more, got ", groups});
  if (x.shape()[1] % groups != 0)
    fail(ErrorCode::kShape,
         {"the channels, on axis 1 of ", x.shape(), ", do not make ", groups, " equal groups"});
  const Tensor weights = splitAxis(perChannel("weight", weight, x, 1), 0, groups);
  const Tensor biases = splitAxis(perChannel("bias", bias, x, -0.0), 0, groups);
  Tensor out = resultFor(x);
  if (out.empty()) return out;
  const Tensor grouped = splitAxis(asChannels(x), 1, groups);
  const kernels::RowNorm norm{.centred = true,
                              .divisor = static_cast<double>(grouped.shape()[2] * grouped.shape()[3]),
                              .epsilon = epsilon};
  standardizeInPasses(grouped, splitAxis(asChannels(out), 1, groups), onlyAxis(2) | onlyAxis(3), norm,
                      &weights, &biases);
  return out;
}

}  // namespace ht
