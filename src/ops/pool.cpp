#include "ops/pool.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/finite.h"
#include "drivers/map.h"
#include "drivers/pooling.h"
#include "kernels/binary.h"
#include "ops/assemble.h"
#include "ops/elementwise.h"
#include "ops/moments.h"
#include "ops/reduce.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Where windowsAlong puts the taps.
constexpr AxisSet kTapAxis = onlyAxis(4);

Geometry poolOver(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode) {
  const Geometry geometry = slideOver(x, sizes, options, ceilMode);
  for (size_t side = 0; side < 2; ++side) {
    const kernels::Slide& slide = geometry.slide(side);
    if (std::max(slide.before, geometry.after[side]) < slide.span()) continue;
    fail(ErrorCode::kShape, {"padding ", Dims{slide.before, geometry.after[side]}, " of ", x.shape(),
                             " must be narrower than the window, which spans ", slide.span()});
  }
  return geometry;
}

Tensor resultOf(const Tensor& images, const Geometry& geometry, DType dtype) {
  return {dtype, {images.shape()[0], images.shape()[1], geometry.lengths[0], geometry.lengths[1]}};
}

// If not, the reductions do it, over views of the windows.
bool poolsInFloat32(const Tensor& images, const Geometry& geometry) {
  return holds(DType::kFloat32, images.dtype()) && suitsPooling(geometry.window);
}

// A view whose last axis is the taps of one side of the window. It is of a copy if that needs padding.
Tensor windowsAlong(const Tensor& images, const Geometry& geometry, size_t side, double padding) {
  const kernels::Slide& slide = geometry.slide(side);
  const size_t axis = 2 + side;
  const int64_t reach = ((geometry.lengths[side] - 1) * slide.stride) + slide.span();
  Dims widths(8, 0);
  widths[2 * axis] = slide.before;
  widths[(2 * axis) + 1] = std::max<int64_t>(reach - slide.before - images.shape()[axis], 0);
  const Tensor padded =
      widths == Dims(8, 0) ? images : pad(images, widths, scalarTensor(padding, images.dtype()));
  const Tensor windows = unfold(narrow(padded, axis, 0, reach), axis, slide.span(), slide.stride);
  return narrow(windows, 4, 0, slide.size, slide.dilation);
}

// How many taps count along one side, for each result. What ceilMode adds never does.
Tensor countsAlong(const Tensor& images, const Geometry& geometry, size_t side, bool countsPadding) {
  const kernels::Slide& slide = geometry.slide(side);
  const int64_t begin = countsPadding ? -slide.before : 0;
  const int64_t end = images.shape()[2 + side] + (countsPadding ? geometry.after[side] : 0);
  Tensor counts(DType::kFloat64, {geometry.lengths[side]}, Storage::Kind::kScratch);
  for (size_t i = 0; i < counts.size(); ++i) {
    const int64_t first = (i * slide.stride) - slide.before;
    counts.data<double>()[i] = std::min(first + slide.size, end) - std::max(first, begin);
  }
  return counts;
}

double lowestOf(DType dtype) {
  if (dtype == DType::kBool) return 0;
  return isFloat(dtype) && !facts(dtype).hasInfinity ? -facts(dtype).largest : -INFINITY;
}

}  // namespace

Tensor maxPool(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode) {
  Tensor images = asImages(x, options.axes());
  const Geometry geometry = poolOver(x, sizes, options, ceilMode);
  const Tensor out = resultOf(images, geometry, x.dtype());
  if (out.empty()) return shapedLike(out, x, options.axes());
  const double lowest = lowestOf(x.dtype());
  if (poolsInFloat32(images, geometry)) {
    poolPlanes(out, images, {geometry.window, static_cast<float>(lowest)});
  } else {
    for (size_t side = 2 - options.axes(); side < 2; ++side)
      images = reduce(Reduction::kMax, windowsAlong(images, geometry, side, lowest), kTapAxis);
    copyElements(out, images);
  }
  return shapedLike(out, x, options.axes());
}

Tensor averagePool(const Tensor& x, const Dims& sizes, const SlideOptions& options, bool ceilMode,
                   bool countsPadding) {
  Tensor images = asImages(x, options.axes());
  const Geometry geometry = poolOver(x, sizes, options, ceilMode);
  const Tensor out = resultOf(images, geometry, floatType(x.dtype()));
  if (out.empty()) return shapedLike(out, x, options.axes());
  const Tensor rowCounts = countsAlong(images, geometry, 0, countsPadding);
  const Tensor columnCounts = countsAlong(images, geometry, 1, countsPadding);
  if (poolsInFloat32(images, geometry)) {
    poolPlanes(out, images, {geometry.window, 0, rowCounts.data<double>(), columnCounts.data<double>()});
    if (allFinite(out) || !allFinite(x)) return shapedLike(out, x, options.axes());
  }
  // In float64, where sums of any other dtype cannot overflow.
  constexpr DType kWide = DType::kFloat64;
  for (size_t side = 2 - options.axes(); side < 2; ++side)
    images = squeeze(sumOver(windowsAlong(images, geometry, side, 0), kTapAxis, kWide), kTapAxis);
  const Tensor counts = apply(kernels::kMul, kWide, expandDims(rowCounts, 1), columnCounts);
  map(forType(kernels::kDiv, kWide), {out, kWide}, {{images, kWide}, {counts, kWide}});
  return shapedLike(out, x, options.axes());
}

}  // namespace ht
