#include "ops/matmul.h"

#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "drivers/batched_product.h"
#include "drivers/blocks.h"
#include "drivers/copy.h"
#include "drivers/finite.h"
#include "drivers/quantized_product.h"
#include "tensor/views.h"

namespace ht {
namespace {

void multiplyInRange(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias, DType compute) {
  multiplyBatches(out, a, b, bias, compute);
  if (overflowedOnTheWay(out, a, b, bias, a.shape().back(), compute))
    multiplyBatches(out, a, b, bias, DType::kFloat64);
}

Dims linearShape(const Tensor& x, const Dims& weight, const Tensor* bias) {
  if (x.rank() == 0 || weight.size() != 2 || x.shape().back() != weight[1]) {
    fail(ErrorCode::kShape, {"needs [..., in] and a weight of [out, in], got ", x.shape(), " and ", weight});
  }
  if (bias != nullptr && bias->shape() != Dims{weight[0]}) {
    fail(ErrorCode::kShape, {"needs a bias of [out], got ", bias->shape(), " for the weight ", weight});
  }
  Dims shape = x.shape();
  shape.back() = weight[0];
  return shape;
}

}  // namespace

bool overflowedOnTheWay(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias,
                        int64_t depth, DType compute) {
  const double largestSum = facts(a.dtype()).largest * facts(b.dtype()).largest * depth;
  if (compute != DType::kFloat32 || largestSum < facts(compute).largest || allFinite(out)) return false;
  return allFinite(a) && allFinite(b) && (bias == nullptr || allFinite(*bias));
}

Dims leadingAxes(const Tensor& matrices) {
  return Dims(DimsView(matrices.shape()).first(matrices.rank() - 2));
}

DType layerCompute(std::initializer_list<const Tensor*> operands) {
  DType compute = DType::kFloat32;
  for (const Tensor* operand : operands) {
    if (operand == nullptr) continue;
    operand->requireNumeric();
    if (operand->dtype() == DType::kFloat64) compute = DType::kFloat64;
  }
  return compute;
}

Tensor matmul(const Tensor& a, const Tensor& b, std::optional<DType> dtype) {
  a.requireNumeric();
  b.requireNumeric();
  if (a.rank() == 0 || b.rank() == 0) {
    fail(ErrorCode::kShape, {"needs at least one axis on each side: ", a.shape(), " and ", b.shape()});
  }
  const Tensor left = a.rank() == 1 ? expandDims(a, 0) : a;
  const Tensor right = b.rank() == 1 ? expandDims(b, 1) : b;
  if (left.shape().back() != right.shape()[right.rank() - 2]) {
    fail(ErrorCode::kShape, {"inner sizes differ: ", a.shape(), " and ", b.shape()});
  }
  if (!canBroadcast(leadingAxes(left), leadingAxes(right))) {
    fail(ErrorCode::kShape, {"batch sizes do not broadcast: ", a.shape(), " and ", b.shape()});
  }
  const DType promoted = promote(a.dtype(), b.dtype());
  const DType result = dtype.value_or(promoted);
  requireNumeric(result);
  // Wide enough for both the operands and the result.
  const bool bothIntegers = !isFloat(promoted) && !isFloat(result);
  DType compute = computeType(bothIntegers && byteSize(result) > byteSize(promoted) ? result : promoted);
  if (!bothIntegers && (result == DType::kFloat64 || !isFloat(promoted))) compute = DType::kFloat64;

  Dims shape = broadcastShapes(leadingAxes(left), leadingAxes(right));
  const size_t rowAxis = shape.size();
  shape.append(left.shape()[left.rank() - 2]);
  shape.append(right.shape().back());
  const Tensor out(result, std::move(shape));
  multiplyInRange(out, left, right, nullptr, compute);
  return squeeze(out, (a.rank() == 1 ? onlyAxis(rowAxis) : 0) | (b.rank() == 1 ? onlyAxis(rowAxis + 1) : 0));
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor* bias) {
  Dims shape = linearShape(x, weight.shape(), bias);
  const DType compute = layerCompute({&x, &weight, bias});
  Tensor out(floatType(x.dtype()), std::move(shape));
  const Tensor right = swapAxes(weight, 0, 1);
  if (x.rank() == 1) {
    multiplyInRange(expandDims(out, 0), expandDims(x, 0), right, bias, compute);
  } else {
    multiplyInRange(out, x, right, bias, compute);
  }
  return out;
}

Tensor linearQuantized(const Tensor& x, const QuantizedTensor& weight, const Tensor* bias) {
  Dims shape = linearShape(x, weight.shape(), bias);
  const DType compute = layerCompute({&x, bias});
  Tensor out(floatType(x.dtype()), std::move(shape));
  if (out.empty()) return out;
  if (x.empty()) {
    copyElements(out, bias != nullptr ? *bias : scalarTensor(0, out.dtype()));
    return out;
  }
  const Tensor rows = x.rank() <= 2 || x.isContiguous() ? x : scratchCopy(x);
  const QuantizedProduct product{
      .x = x.rank() <= 2 ? Matrix::of(rows) : Matrix::dense(rows.data(), x.dtype(), weight.rowLength()),
      .weight = weight,
      .bias = bias != nullptr ? Matrix::of(*bias) : Matrix{},
      .out = Matrix::dense(out.data(), out.dtype(), weight.rowCount()),
      .rows = x.size() / weight.rowLength()};
  if (compute == DType::kFloat32 && codecOf(weight.format()).integer != nullptr) {
    multiplyRounded(product);
    return out;
  }
  multiplyDecoded(product, compute);
  if (compute == DType::kFloat32 && !allFinite(out) && allFinite(x))
    multiplyDecoded(product, DType::kFloat64);
  return out;
}

}  // namespace ht
