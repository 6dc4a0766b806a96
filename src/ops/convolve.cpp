#include "ops/convolve.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/sizes.h"
#include "drivers/convolution.h"
#include "drivers/copy.h"
#include "ops/matmul.h"
#include "tensor/views.h"

namespace ht {
namespace {

using kernels::Slide;

// The operands as four axes each, and what they give.
struct Layer {
  Tensor images;
  Tensor filters;
  Dims sizes;
  int64_t outputs;
  DType compute;
};

Layer layerOf(const Tensor& x, const Tensor& weight, const Tensor* bias, size_t axes, int64_t groups,
              bool transposed) {
  const Tensor images = asImages(x, axes);
  const DType compute = layerCompute({&x, &weight, bias});
  if (groups < 1 || groups > INT32_MAX)
    fail(ErrorCode::kArgument, {"groups must be from 1 to 2^31 - 1, got ", groups});
  const Dims& shape = weight.shape();
  const int64_t inputs = images.shape()[1];
  if (shape.size() != axes + 2 || inputs % groups != 0 || shape[0] % groups != 0 ||
      (transposed ? shape[0] != inputs : shape[1] != inputs / groups) ||
      std::ranges::find(shape.begin() + 2, shape.end(), 0) != shape.end()) {
    fail(ErrorCode::kShape, {"needs a weight of ", transposed ? "[in, out / groups, " : "[out, in / groups, ",
                             axes == 1 ? "length" : "height, width", "], got ", shape, " for the ", inputs,
                             " channels of ", x.shape(), " and groups of ", groups});
  }
  const int64_t outputs = transposed ? checkedProduct(shape[1], groups).value_or(INT64_MAX) : shape[0];
  if (bias != nullptr && bias->shape() != Dims{outputs}) {
    fail(ErrorCode::kShape,
         {"needs a bias of ", Dims{outputs}, ", got ", bias->shape(), " for the weight ", shape});
  }
  return {images, axes == 1 ? expandDims(weight, 2) : weight, Dims(DimsView(shape).subspan(2)), outputs,
          compute};
}

Tensor resultOf(const Layer& layer, const Geometry& geometry) {
  return {floatType(layer.images.dtype()),
          {layer.images.shape()[0], layer.outputs, geometry.lengths[0], geometry.lengths[1]}};
}

void fillWithBias(const Tensor& out, const Tensor* bias) {
  copyElements(out, bias != nullptr ? expandDims(expandDims(*bias, 1), 1) : scalarTensor(0, out.dtype()));
}

void convolveInRange(const Convolution& convolution, DType compute) {
  const auto& [x, weight, bias, out, window] = convolution;
  convolve(convolution, compute);
  if (overflowedOnTheWay(out, x, weight, bias, weight.size() / weight.shape()[0], compute))
    convolve(convolution, DType::kFloat64);
}

// Along one axis of a transposed convolution, the results that lie a stride apart all meet the same taps.
// Each such phase is a plain convolution with those taps reversed, and no zeros need be put between the
// inputs.
struct Phase {
  Slide slide;
  int64_t lastTap;
  int64_t tapStep;
  int64_t firstResult;
  int64_t results;

  static int64_t countOf(const Slide& whole) {
    return std::min(whole.size, whole.stride / std::gcd(whole.stride, whole.dilation));
  }

  Phase(const Slide& whole, int64_t firstTap, int64_t length) {
    const auto [size, stride, dilation, before] = whole;
    const int64_t common = std::gcd(stride, dilation);
    tapStep = stride / common;
    lastTap = firstTap + ((size - 1 - firstTap) / tapStep * tapStep);
    // Where the last tap puts input 0.
    const int64_t landing = (lastTap * dilation) - before;
    firstResult = ((landing % stride) + stride) % stride;
    results = (length - firstResult + stride - 1) / stride;
    slide = {((lastTap - firstTap) / tapStep) + 1, 1, dilation / common, (landing - firstResult) / stride};
  }

  [[nodiscard]] Tensor tapsOf(const Tensor& filters, size_t axis) const {
    return narrow(filters, axis, lastTap, slide.size, -tapStep);
  }
};

// From [in, out / groups, ...] to [out, in / groups, ...], in the dtype that it has.
Tensor swapChannels(const Tensor& filters, int64_t groups) {
  const Tensor copy = scratchCopy(swapAxes(splitAxis(filters, 0, groups), 1, 2));
  const Dims& shape = copy.shape();
  const Dims swapped{groups * shape[1], shape[2], shape[3], shape[4]};
  return copy.view(swapped, rowMajorStrides(swapped));
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& weight, const Tensor* bias, const SlideOptions& options,
            int64_t groups) {
  const Layer layer = layerOf(x, weight, bias, options.axes(), groups, false);
  const Geometry geometry = slideOver(x, layer.sizes, options);
  const Tensor out = resultOf(layer, geometry);
  if (x.empty() || out.empty()) {
    fillWithBias(out, bias);
  } else {
    convolveInRange({layer.images, layer.filters, bias, out, geometry.window}, layer.compute);
  }
  return shapedLike(out, x, options.axes());
}

Tensor convTranspose(const Tensor& x, const Tensor& weight, const Tensor* bias, const SlideOptions& options,
                     int64_t groups, const Dims& outputPadding) {
  const Layer layer = layerOf(x, weight, bias, options.axes(), groups, true);
  const Geometry geometry = slideOverResult(x, layer.sizes, options, outputPadding);
  const Tensor out = resultOf(layer, geometry);
  const auto& [down, across] = geometry.window;
  const int64_t phases = x.empty() || out.empty() ? 0 : Phase::countOf(down) * Phase::countOf(across);
  if (phases < down.stride * across.stride) fillWithBias(out, bias);
  for (int64_t i = 0; i < phases; ++i) {
    const Phase rows(down, i / Phase::countOf(across), geometry.lengths[0]);
    const Phase columns(across, i % Phase::countOf(across), geometry.lengths[1]);
    if (rows.results == 0 || columns.results == 0) continue;
    const Tensor target = narrow(narrow(out, 2, rows.firstResult, rows.results, down.stride), 3,
                                 columns.firstResult, columns.results, across.stride);
    const Tensor part =
        target.isContiguous() ? target : Tensor(out.dtype(), target.shape(), Storage::Kind::kScratch);
    const Tensor filters = swapChannels(columns.tapsOf(rows.tapsOf(layer.filters, 2), 3), groups);
    convolveInRange({layer.images, filters, bias, part, {rows.slide, columns.slide}}, layer.compute);
    if (!target.isContiguous()) copyElements(target, part);
  }
  return shapedLike(out, x, options.axes());
}

}  // namespace ht
