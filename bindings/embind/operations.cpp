// Computation.

#include "axes.h"
#include "ops/assemble.h"
#include "ops/attention.h"
#include "ops/bits.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/histogram.h"
#include "ops/linalg.h"
#include "ops/matmul.h"
#include "ops/normalize.h"
#include "ops/order.h"
#include "ops/put.h"
#include "ops/reduce.h"
#include "ops/rope.h"
#include "ops/sample.h"
#include "ops/scan.h"
#include "ops/search.h"
#include "registry.h"

namespace ht::bindings {

template <>
constexpr std::tuple kFields<Ranked>{Field{"values", &Ranked::values}, Field{"indices", &Ranked::indices}};

template <>
constexpr std::tuple kFields<Histogram>{Field{"counts", &Histogram::counts},
                                        Field{"edges", &Histogram::edges}};

template <>
constexpr std::tuple kFields<Interval>{Field{"low", &Interval::low}, Field{"high", &Interval::high}};

template <>
constexpr std::tuple kFields<Factors>{Field{"first", &Factors::first}, Field{"second", &Factors::second},
                                      Field{"third", &Factors::third}};

namespace {

void bindElementwise() {
  method("unary", {"name"},
         [](const Tensor& x, UnaryOp op) { return unary(kernels::unaryOps()[static_cast<size_t>(op)], x); });
  method("binary", {"name", "the other operand"}, [](const Tensor& a, BinaryOp op, const Operand& b) {
    return binary(kernels::binaryOps()[static_cast<size_t>(op)], a, b);
  });
  method("binaryInto", {"name", "the other operand", "out"},
         [](const Tensor& a, BinaryOp op, const Operand& b, const Tensor& out) {
           binary(kernels::binaryOps()[static_cast<size_t>(op)], a, b, &out);
         });
  method<roundToDecimals>("roundToDecimals", {"decimals"});
  method<clip>("clip", {"min", "max"});
  function<where>("where", {"the condition", "a", "b"});
  method<equals>("equals", {"the other operand"});
  method<allClose>("allClose", {"the other operand", "rtol", "atol", "equalNaN"});
  method<nanToNum>("nanToNum", {"nan", "posInf", "negInf"});
  method<fillWhere>("fillWhere", {"the mask", "the value"});
}

void bindReductions() {
  method("reduce", {"name", "the axes", "keepDims", "dtype", "ddof", "skipNaN"},
         [](const Tensor& x, Reduction reduction, const std::optional<Dims>& axes, bool keepDims,
            std::optional<DType> dtype, double ddof, bool skipNaN) {
           return reduce(reduction, x, axesOf(x, axes), {keepDims, dtype, ddof, skipNaN});
         });
  method("scan", {"name", "the axis", "dtype"},
         [](const Tensor& x, Scan kind, std::optional<int64_t> axis, std::optional<DType> dtype) {
           return axis ? scan(kind, x, axisOf(x, *axis), dtype) : scan(kind, flatten(x, 0, -1), 0, dtype);
         });
  method("quantile", {"q", "the axes", "keepDims", "dtype", "skipNaN"},
         [](const Tensor& x, const Tensor& q, const std::optional<Dims>& axes, bool keepDims,
            std::optional<DType> dtype,
            bool skipNaN) { return quantile(x, q, axesOf(x, axes), {keepDims, dtype, 0, skipNaN}); });
  method<searchSorted>("searchSorted", {"the values", "pastEquals"});
  method("normalize", {"the axis"},
         [](const Tensor& x, int64_t axis) { return unitLength(x, axisOf(x, axis)); });
  method<histogram>("histogram", {"bins", "range"});
  method("sort", {"the axis", "descending"},
         [](const Tensor& x, int64_t axis, bool descending) { return sort(x, axisOf(x, axis), descending); });
  method("argSort", {"the axis", "descending"}, [](const Tensor& x, int64_t axis, bool descending) {
    return argSort(x, axisOf(x, axis), descending);
  });
  method("topK", {"k", "axis", "largest"}, [](const Tensor& x, int64_t k, int64_t axis, bool largest) {
    return topK(x, k, axisOf(x, axis), largest);
  });
}

void bindAssembly() {
  method("take", {"the indices", "the axis"}, [](const Tensor& x, const Tensor& indices, int64_t axis) {
    return take(x, indices, axisOf(x, axis));
  });
  method("takeAlongAxis", {"the indices", "the axis"},
         [](const Tensor& x, const Tensor& indices, int64_t axis) {
           return takeAlongAxis(x, indices, axisOf(x, axis));
         });
  method("put", {"the indices", "the values", "axis", "accumulate", "alongAxis"},
         [](const Tensor& x, const Tensor& indices, const Tensor& values, int64_t axis, bool accumulate,
            bool alongAxis) { put(x, indices, values, axisOf(x, axis), accumulate, alongAxis); });
  method<packBits>("packBits");
  method<unpackBits>("unpackBits", {"count"});
  method<selectWhere>("selectWhere", {"the mask"});
  method<nonzero>("nonzero");
  method<tile>("tile", {"the repeats"});
  method<pad>("pad", {"the widths", "the value"});
  method<padFromEdges>("padFromEdges", {"the widths", "mode"});
  method<triangle>("triangle", {"k", "lower"});
}

void bindProducts() {
  method<matmul>("matmul", {"the other operand", "dtype"});
  method<linear>("linear", {"the weight", "the bias"});
  method<solve>("solve", {"b"});
  method<leastSquares>("leastSquares", {"b", "rcond"});
  method<factorize>("factorize", {"name"});
  method<search>("search", {"the queries", "k", "metric", "the mask"});
  method<searchQuantized>("searchQuantized", {"the queries", "k", "metric", "the mask"});
  function<searchTables>("searchTables", {"the tables", "the queries", "k", "metric", "the mask", "isScaled",
                                          "the scales", "signs"});
}

void bindNeural() {
  method("softmax", {"the axis", "logarithm"}, [](const Tensor& x, int64_t axis, bool logarithm) {
    // As in PyTorch, rank 0 counts as one line.
    if (x.rank() > 0) return softmax(x, axisOf(x, axis), logarithm);
    const Tensor line = reshape(x, {1});
    return reshape(softmax(line, axisOf(line, axis), logarithm), {});
  });
  method<normalizeLast>("normalizeLast", {"centred", "the weight", "the bias", "eps"});
  method<batchNorm>("batchNorm", {"the mean", "the variance", "the weight", "the bias", "eps"});
  method<groupNorm>("groupNorm", {"groups", "the weight", "the bias", "eps"});
  method<leak>("leak", {"name", "the factor"});
  method("rope", {"positions", "frequencies", "offset", "base", "dimensions", "interleaved"},
         [](const Tensor& x, const Tensor* positions, const Tensor* frequencies, double offset, double base,
            std::optional<int64_t> dimensions, bool interleaved) {
           return rope(x, {positions, frequencies, offset, base, dimensions, interleaved});
         });
  method("sample", {"temperature", "topK", "topP", "minP", "seed"},
         [](const Tensor& logits, double temperature, uint64_t topK, double topP, double minP,
            uint64_t seed) { return sample(logits, {temperature, topK, topP, minP, seed}); });
  function("attention", {"q", "k", "v", "the mask", "the bias", "causal", "scale"},
           [](const Tensor& q, const Tensor& k, const Tensor& v, const Tensor* mask, const Tensor* bias,
              bool causal,
              std::optional<double> scale) { return attention(q, k, v, {mask, bias, causal, scale}); });
}

}  // namespace

void bindOperations() {
  bindElementwise();
  bindReductions();
  bindAssembly();
  bindProducts();
  bindNeural();
}

}  // namespace ht::bindings
