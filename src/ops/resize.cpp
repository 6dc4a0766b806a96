#include "ops/resize.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/resample.h"

namespace ht {

Tensor resize(const Tensor& x, const Dims& sizes, const ResizeOptions& options) {
  x.requireNumeric();
  const bool isNearest = options.mode == ResizeMode::kNearest;
  if (isNearest && (options.antialias || options.alignCorners))
    fail(ErrorCode::kArgument, {"antialias and alignCorners need the mode 'bilinear' or 'bicubic'"});
  if (sizes.size() != 2 || std::min(sizes[0], sizes[1]) < 0)
    fail(ErrorCode::kArgument, {"the size must be [height, width], got ", sizes});
  if (x.rank() < 2) fail(ErrorCode::kShape, {"needs [..., height, width], got ", x.shape()});
  // Only a broadcast view can be longer, and the sizes of the filters' buffers would wrap.
  if (!x.empty() && std::max(x.shape()[x.rank() - 2], x.shape().back()) > INT32_MAX)
    fail(ErrorCode::kShape, {"the height and width of ", x.shape(), " must be at most 2^31 - 1"});
  Dims shape = x.shape();
  std::ranges::copy(sizes, shape.end() - 2);
  if (x.empty() && checkShape(shape) > 0)
    fail(ErrorCode::kShape, {"cannot make ", shape, " from the empty ", x.shape()});

  Tensor out(isNearest || x.dtype() == DType::kUint8 ? x.dtype() : floatType(x.dtype()), std::move(shape));
  if (out.empty()) return out;
  if (out.shape() == x.shape()) {
    copyElements(out, x);
  } else if (isNearest) {
    resampleNearest(out, x);
  } else {
    (isFloat(out.dtype()) ? resampleFloats : resampleBytes)(out, x, options);
  }
  return out;
}

}  // namespace ht
