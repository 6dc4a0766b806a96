#include "ops/matmul.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "ops/copy.h"
#include "ops/loop_nest.h"
#include "ops/multiply.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Per multiply-add, roughly.
constexpr double kPackedNanoseconds = 0.05;
constexpr double kStreamedNanoseconds = 0.08;

struct Split {
  size_t height;
  size_t width;
};

// Several parts per thread even out the finish; smaller ones repeat more of the packing.
Split splitFor(const Product& product, Method method, size_t batches) {
  // The other methods read `right` in long runs, which narrow parts would cut short.
  const size_t wanted = divideUp((method == Method::kPacked ? 4 : 2) * threadCount(), batches);
  const size_t down = method == Method::kPacked ? divideUp(product.rows, kBlockRows) : 1;
  const size_t across =
      std::max(divideUp(wanted, down), method == Method::kPacked ? product.columns / kBlockColumns : 1);
  const size_t width =
      divideUp(divideUp(product.columns, across), Workspace::kPackedColumns) * Workspace::kPackedColumns;
  size_t height = divideUp(product.rows, down);
  if (method == Method::kPacked) {
    const size_t moreDown =
        std::min(divideUp(wanted, divideUp(product.columns, width)), divideUp(product.rows, 64));
    height =
        divideUp(divideUp(product.rows, std::max(down, moreDown)), kernels::kTileRows) * kernels::kTileRows;
  }
  return {.height = height, .width = width};
}

// All three have rank 2 or more, and the operands' leading axes broadcast to out's.
void multiplyInto(const Tensor& out, const Tensor& a, const Tensor& b, const Tensor* bias, DType compute) {
  if (out.empty()) return;
  if (a.empty()) return copyElements(out, bias != nullptr ? *bias : scalarTensor(0, out.dtype()));
  Product product{.left = Matrix::of(a),
                  .right = Matrix::of(b),
                  .out = Matrix::of(out),
                  .bias = bias != nullptr ? Matrix::of(*bias) : Matrix{},
                  .compute = compute,
                  .rows = static_cast<size_t>(out.shape()[out.rank() - 2]),
                  .columns = static_cast<size_t>(out.shape().back()),
                  .depth = static_cast<size_t>(a.shape().back())};
  LoopNest batches(out.shape(), {&a, &b, &out}, 2);

  // Batches that share the right operand and follow one another are just more rows.
  if (batches.depth() > 0) {
    const LoopNest::Loop inner = batches[batches.depth() - 1];
    if (product.rows == 1 && inner.steps[1] == 0) {
      product.left.rowStep = inner.steps[0];
      product.out.rowStep = inner.steps[2];
    }
    if (inner.steps[1] == 0 && inner.steps[0] == product.left.rowStep * product.rows &&
        inner.steps[2] == product.out.rowStep * product.rows) {
      product.rows *= batches.takeInner().size;
    }
  }
  // With few columns, it is the left operand that should be streamed.
  const bool swapped =
      bias == nullptr && product.columns <= kMostStreamedRows && product.columns < product.rows;
  if (swapped) {
    product = {product.right.transposed(),
               product.left.transposed(),
               product.out.transposed(),
               {},
               compute,
               product.columns,
               product.rows,
               product.depth};
  }

  const Method method = methodFor(product);
  const double cost =
      (method == Method::kStreamed ? kStreamedNanoseconds : kPackedNanoseconds) * out.size() * product.depth;
  const auto [height, width] = isWorthSharing(cost) ? splitFor(product, method, batches.iterations())
                                                    : Split{product.rows, product.columns};
  const size_t across = divideUp(product.columns, width);
  const size_t down = divideUp(product.rows, height);
  const Scratch workspaces = allocateWorkspaces();
  parallelFor(batches.iterations() * down * across, cost, [&](size_t chunk, size_t thread) {
    const size_t column = chunk % across * width;
    const size_t row = chunk / across % down * height;
    const Offsets offsets = batches.offsets(chunk / across / down);
    Product part = product.part(row, column, std::min(height, product.rows - row),
                                std::min(width, product.columns - column));
    part.left = part.left.movedBy(offsets[swapped ? 1 : 0]);
    part.right = part.right.movedBy(offsets[swapped ? 0 : 1]);
    part.out = part.out.movedBy(offsets[2]);
    multiply(part, method, workspaces.data<Workspace>()[thread]);
  });
}

Dims leadingAxes(const Tensor& matrices) {
  return Dims(DimsView(matrices.shape()).first(matrices.rank() - 2));
}

}  // namespace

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
  multiplyInto(out, left, right, nullptr, compute);
  return squeeze(out, (a.rank() == 1 ? onlyAxis(rowAxis) : 0) | (b.rank() == 1 ? onlyAxis(rowAxis + 1) : 0));
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor* bias) {
  if (x.rank() == 0 || weight.rank() != 2 || x.shape().back() != weight.shape()[1]) {
    fail(ErrorCode::kShape,
         {"needs [..., in] and a weight of [out, in], got ", x.shape(), " and ", weight.shape()});
  }
  if (bias != nullptr && bias->shape() != Dims{weight.shape()[0]}) {
    fail(ErrorCode::kShape,
         {"needs a bias of [out], got ", bias->shape(), " for the weight ", weight.shape()});
  }
  DType compute = DType::kFloat32;
  for (const Tensor* operand : {&x, &weight, bias}) {
    if (operand == nullptr) continue;
    operand->requireNumeric();
    if (operand->dtype() == DType::kFloat64) compute = DType::kFloat64;
  }
  Dims shape = x.shape();
  shape.back() = weight.shape()[0];
  Tensor out(floatType(x.dtype()), std::move(shape));
  const Tensor right = swapAxes(weight, 0, 1);
  if (x.rank() == 1) {
    multiplyInto(expandDims(out, 0), expandDims(x, 0), right, bias, compute);
  } else {
    multiplyInto(out, x, right, bias, compute);
  }
  return out;
}

}  // namespace ht
