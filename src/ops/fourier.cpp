#include "ops/fourier.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "drivers/copy.h"
#include "ops/assemble.h"
#include "ops/create.h"
#include "ops/reduce.h"
#include "tensor/views.h"

namespace ht {

Tensor fourier(const Tensor& x, Fourier kind, std::optional<int64_t> length, int64_t axisNumber) {
  const DType dtype = statisticType(x);
  if (kind != Fourier::kRfft && (x.rank() < 2 || x.shape().back() != 2)) {
    fail(ErrorCode::kShape, {"needs complex numbers, as [..., length, 2], got ", x.shape(),
                             kind == Fourier::kFft ? "; rfft takes real ones" : ""});
  }
  const Tensor parts = kind == Fourier::kRfft ? expandDims(x, -1) : x;
  const size_t last = parts.rank() - 1;
  const size_t axis = resolveAxis(axisNumber, Dims(DimsView(parts.shape()).first(last)));
  if (length && *length < 1) fail(ErrorCode::kArgument, {"n must be 1 or more, got ", *length});
  const int64_t given = parts.shape()[axis];
  const int64_t n = length.value_or(kind == Fourier::kIrfft ? 2 * (given - 1) : given);
  if (n < 1)
    fail(ErrorCode::kShape, {"axis ", int64_t(axis), " of ", x.shape(), " is too short to transform"});

  Dims shape = parts.shape();
  shape[axis] = kind == Fourier::kRfft ? (n / 2) + 1 : n;
  shape.back() = kind == Fourier::kIrfft ? 1 : 2;
  const Tensor out = x.empty() ? zeros(dtype, shape) : Tensor(dtype, shape);
  if (!x.empty())
    transformLines(kind, swapAxes(out, axis, last - 1), swapAxes(parts, axis, last - 1), n, nullptr);
  return kind == Fourier::kIrfft ? squeeze(out, onlyAxis(last)) : out;
}

Tensor stft(const Tensor& x, int64_t size, std::optional<int64_t> hopOption, const Tensor* window,
            bool centred) {
  const DType dtype = statisticType(x);
  const int64_t hop = hopOption.value_or(std::max<int64_t>(size / 4, 1));
  if (size < 1 || hop < 1)
    fail(ErrorCode::kArgument, {"the size and hop must be 1 or more, got ", size, " and ", hop});
  if (window != nullptr) {
    window->requireNumeric();
    if (window->rank() != 1 || window->empty() || window->shape()[0] > size)
      fail(ErrorCode::kShape, {"needs a window of [1] to ", Dims{size}, ", got ", window->shape()});
  }
  const int64_t least = centred ? (size / 2) + 1 : size;
  if (x.rank() == 0 || x.shape().back() < least) {
    fail(ErrorCode::kShape,
         {"frames of ", size, " need a last axis of ", least, " or more, got ", x.shape()});
  }

  const size_t time = x.rank() - 1;
  Dims widths(2 * x.rank(), 0);
  widths[2 * time] = widths.back() = size / 2;
  const Tensor frames = unfold(centred ? padFromEdges(x, widths, PadMode::kReflect) : x, time, size, hop);
  Dims shape = frames.shape();
  shape.back() = 2;
  shape.insert(time, (size / 2) + 1);
  Tensor out(dtype, shape);
  if (out.empty()) return out;

  // A shorter window lies in the middle of the frame.
  const Tensor weights = zeros(dtype, {window != nullptr ? size : 0});
  if (window != nullptr)
    copyElements(narrow(weights, 0, (size - window->size()) / 2, window->size()), *window);
  transformLines(Fourier::kRfft, swapAxes(out, time, time + 1), expandDims(frames, -1), size,
                 window != nullptr ? &weights : nullptr);
  return out;
}

// As sin^2, whose small values keep their digits. PyTorch and NumPy make a window of one value 1.
Tensor hannWindow(DType dtype, uint64_t size) {
  requireFloat(dtype);
  Tensor out(dtype, {static_cast<int64_t>(size)});
  for (size_t i = 0; i < size; ++i) {
    const double sine = size == 1 ? 1 : std::sin(std::numbers::pi * std::min<size_t>(i, size - i) / size);
    const double value = sine * sine;
    convertRun(DType::kFloat64, &value, dtype, out.data() + (i * byteSize(dtype)), 1);
  }
  return out;
}

}  // namespace ht
