#include "ops/sliding.h"

#include <algorithm>

#include "base/error.h"
#include "tensor/views.h"

namespace ht {
namespace {

using kernels::Slide;

// Keeps products within 64 bits, and a padded position within 32.
constexpr int64_t kLongest = INT32_MAX;

void requireRange(const char* what, const Dims& values, int64_t least) {
  if (std::ranges::all_of(values, [&](int64_t value) { return value >= least && value <= kLongest; })) return;
  fail(ErrorCode::kArgument, {what, " must be from ", least, " to 2^31 - 1, got ", values});
}

// Calls place(index of the axis, its length, slide, padding after), which gives the result's length.
template <class Place>
Geometry placeEach(const Tensor& x, const Dims& sizes, const SlideOptions& options, const Place& place) {
  requireRange("the window's size", sizes, 1);
  requireRange("stride", options.stride, 1);
  requireRange("dilation", options.dilation, 1);
  if (options.padding) requireRange("padding", *options.padding, 0);
  const size_t axes = options.axes();
  Geometry geometry;
  for (size_t i = 0; i < axes; ++i) {
    const size_t side = 2 - axes + i;
    const int64_t length = x.shape()[x.rank() - axes + i];
    Slide& slide = side == 0 ? geometry.window.down : geometry.window.across;
    int64_t& after = geometry.after[side];
    slide = {sizes[i], options.stride[i], options.dilation[i],
             options.padding ? (*options.padding)[2 * i] : 0};
    after = options.padding ? (*options.padding)[(2 * i) + 1] : 0;
    const bool isTooLong = length > kLongest || slide.span() > kLongest;
    const int64_t result = isTooLong || length == 0 ? 0 : place(i, length, slide, after);
    if (isTooLong || result > kLongest) {
      fail(ErrorCode::kShape,
           {"an axis of ", x.shape(), ", of its window or of the result is over 2^31 - 1"});
    }
    if (result < 1) {
      fail(ErrorCode::kShape, {"a window of ", sizes, " with dilation ", options.dilation, " and padding ",
                               Dims{slide.before, after}, " leaves no result along axis ",
                               int64_t(x.rank() - axes + i), " of ", x.shape()});
    }
    geometry.lengths[side] = result;
  }
  return geometry;
}

}  // namespace

Tensor asImages(const Tensor& x, size_t axes) {
  x.requireNumeric();
  if (x.rank() != axes + 1 && x.rank() != axes + 2) {
    fail(ErrorCode::kShape, {"needs [channels, ", axes == 1 ? "length" : "height, width",
                             "], with or without a batch axis before them, got ", x.shape()});
  }
  const Tensor batch = x.rank() == axes + 1 ? expandDims(x, 0) : x;
  return axes == 1 ? expandDims(batch, 2) : batch;
}

Tensor shapedLike(const Tensor& images, const Tensor& x, size_t axes) {
  return squeeze(images, (x.rank() == axes + 1 ? onlyAxis(0) : 0) | (axes == 1 ? onlyAxis(2) : 0));
}

Geometry slideOver(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode) {
  return placeEach(x, sizes, options, [&](size_t /*axis*/, int64_t length, Slide& slide, int64_t& after) {
    const int64_t stride = slide.stride;
    if (!options.padding) {
      const int64_t total = std::max<int64_t>(((length - 1) / stride * stride) + slide.span() - length, 0);
      slide.before = total / 2;
      after = total - slide.before;
    }
    const int64_t room = slide.before + length + after - slide.span() + (ceilMode ? stride - 1 : 0);
    if (room < 0) return int64_t{0};
    // As in PyTorch, rounding up adds no window that starts beyond the input.
    const int64_t last = room / stride;
    const bool isAdded = ceilMode && room % stride != stride - 1;
    return isAdded && last * stride >= slide.before + length ? last : last + 1;
  });
}

Geometry slideOverResult(const Tensor& x, const Dims& sizes, const SlideOptions& options,
                         const Dims& outputPadding) {
  requireRange("outputPadding", outputPadding, 0);
  return placeEach(x, sizes, options, [&](size_t axis, int64_t length, Slide& slide, int64_t& after) {
    if (outputPadding[axis] >= std::max(slide.stride, slide.dilation)) {
      fail(ErrorCode::kArgument, {"outputPadding ", outputPadding, " must be below the stride ",
                                  options.stride, " or the dilation ", options.dilation});
    }
    if (!options.padding) {
      slide.before = std::max<int64_t>(slide.span() - slide.stride, 0) / 2;
      after = slide.span() - slide.stride - slide.before;
    }
    return ((length - 1) * slide.stride) + slide.span() - slide.before - after + outputPadding[axis];
  });
}

}  // namespace ht
