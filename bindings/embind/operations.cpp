// Computation. A null tensor is an absent option, or a scalar that waits in the exchange.

#include <cmath>
#include <utility>

#include "base/error.h"
#include "bindings.h"
#include "ops/assemble.h"
#include "ops/attention.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/histogram.h"
#include "ops/matmul.h"
#include "ops/normalize.h"
#include "ops/order.h"
#include "ops/reduce.h"
#include "ops/rope.h"
#include "ops/scan.h"
#include "ops/search.h"

namespace ht::bindings {
namespace {

// An operation with two results gives the first, and JavaScript then takes this one.
std::optional<Tensor> second;

template <class Pair>
Tensor firstOf(Pair results) {
  auto& [one, other] = results;
  second = std::move(other);
  return std::move(one);
}

size_t axisOf(const Tensor& x, double axis) { return resolveAxis(integer(axis), x.shape()); }

double nameAddress(std::span<const ElementwiseOp> table, size_t position) {
  return addressOf(position < table.size() ? table[position].name : nullptr);
}

void bindElementwise(const TensorClass& tensor) {
  function("unaryName", [](int position) { return nameAddress(unaryOps(), position); });
  function("binaryName", [](int position) { return nameAddress(binaryOps(), position); });
  method(tensor, "unary", [](const Tensor& x, int op) { return unary(unaryOps()[op], x); });
  method(tensor, "binary",
         [](const Tensor& a, int op, const Tensor* b) { return binary(binaryOps()[op], a, operand(b, 0)); });
  method(tensor, "clip",
         [](const Tensor& x, const Tensor* low, const Tensor* high, bool hasLow, bool hasHigh) {
           return clip(x, hasLow ? std::optional(operand(low, 0)) : std::nullopt,
                       hasHigh ? std::optional(operand(high, 1)) : std::nullopt);
         });
  method(tensor, "where", [](const Tensor& condition, const Tensor* a, const Tensor* b) {
    return where(condition, operand(a, 0), operand(b, 1));
  });
  method(tensor, "equals", [](const Tensor& a, const Tensor& b) { return equals(a, b); });
  method(tensor, "allClose", [](const Tensor& a, const Tensor& b, double rtol, double atol) {
    return allClose(a, b, rtol, atol);
  });
}

void bindReductions(const TensorClass& tensor) {
  method(tensor, "reduce",
         [](const Tensor& x, int reduction, bool all, bool keepDims, int dtype, double ddof) {
           return reduce(static_cast<Reduction>(reduction), x, listedAxes(x, all),
                         {keepDims, optionalDType(dtype), ddof});
         });
  method(tensor, "cumsum", [](const Tensor& x, bool flat, double axis, int dtype) {
    return flat ? cumsum(reshape(x, {static_cast<int64_t>(x.size())}), 0, optionalDType(dtype))
                : cumsum(x, axisOf(x, axis), optionalDType(dtype));
  });
  method(tensor, "normalize", [](const Tensor& x, double axis) { return unitLength(x, axisOf(x, axis)); });
  method(tensor, "histogram", [](const Tensor& x, double bins, double low, double high) {
    return firstOf(
        histogram(x, integer(bins), std::isnan(low) ? std::nullopt : std::optional(Interval{low, high})));
  });
  method(tensor, "sort",
         [](const Tensor& x, double axis, bool descending) { return sort(x, axisOf(x, axis), descending); });
  method(tensor, "argSort", [](const Tensor& x, double axis, bool descending) {
    return argSort(x, axisOf(x, axis), descending);
  });
  method(tensor, "topK", [](const Tensor& x, double k, double axis, bool largest) {
    return firstOf(topK(x, integer(k), axisOf(x, axis), largest));
  });
}

void bindAssembly(const TensorClass& tensor) {
  method(tensor, "take", [](const Tensor& x, const Tensor& indices, double axis) {
    return take(x, indices, axisOf(x, axis));
  });
  method(tensor, "takeAlongAxis", [](const Tensor& x, const Tensor& indices, double axis) {
    return takeAlongAxis(x, indices, axisOf(x, axis));
  });
  method(tensor, "nonzero", [](const Tensor& x) { return nonzero(x); });
  method(tensor, "tile", [](const Tensor& x) { return tile(x, list()); });
  method(tensor, "pad", [](const Tensor& x, const Tensor& value) { return pad(x, list(), value); });
  method(tensor, "triangle",
         [](const Tensor& x, double diagonal, bool lower) { return triangle(x, integer(diagonal), lower); });
}

void bindProducts(const TensorClass& tensor) {
  method(tensor, "matmul",
         [](const Tensor& a, int dtype, const Tensor* b) { return matmul(a, *b, optionalDType(dtype)); });
  method(tensor, "linear",
         [](const Tensor& x, const Tensor* weight, const Tensor* bias) { return linear(x, *weight, bias); });
  method(tensor, "search",
         [](const Tensor& rows, const Tensor& queries, double k, int metric, const Tensor* mask) {
           return firstOf(search(rows, queries, integer(k), static_cast<Metric>(metric), mask));
         });
}

void bindNeural(const TensorClass& tensor) {
  method(tensor, "softmax", [](const Tensor& x, double axis, bool logarithm) {
    // As in PyTorch, rank 0 counts as one line.
    if (x.rank() > 0) return softmax(x, axisOf(x, axis), logarithm);
    const Tensor line = reshape(x, {1});
    return reshape(softmax(line, axisOf(line, axis), logarithm), {});
  });
  method(tensor, "normalizeLast",
         [](const Tensor& x, bool centred, const Tensor* weight, const Tensor* bias, double epsilon) {
           return normalizeLast(x, centred, weight, bias, epsilon);
         });
  method(tensor, "rope", [](const Tensor& x, double offset, double base, bool interleaved) {
    return rope(x, offset, base, interleaved);
  });
  method(tensor, "attention",
         [](const Tensor& q, const Tensor& k, const Tensor& v, const Tensor* mask, const Tensor* bias,
            bool causal, double scale) {
           return attention(q, k, v,
                            {mask, bias, causal, std::isnan(scale) ? std::nullopt : std::optional(scale)});
         });
}

}  // namespace

void bindOperations(const TensorClass& tensor) {
  function("takeSecond", [] { return *std::exchange(second, std::nullopt); });
  bindElementwise(tensor);
  bindReductions(tensor);
  bindAssembly(tensor);
  bindProducts(tensor);
  bindNeural(tensor);
}

}  // namespace ht::bindings
