#include "ops/assemble.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/sizes.h"
#include "drivers/copy.h"
#include "ops/convert.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Sizes are at most 2^53, so a sum that is checked after each term cannot overflow.
void grow(Dims& shape, size_t axis, int64_t amount) {
  shape[axis] += amount;
  checkShape(shape);
}

Tensor join(std::span<const Tensor* const> parts, int64_t axisNumber, bool onNewAxis) {
  if (parts.empty()) fail(ErrorCode::kArgument, {"needs at least one tensor"});
  const Tensor& first = *parts[0];
  const size_t axis = resolveAxis(axisNumber, first.shape(), onNewAxis ? 1 : 0);
  const auto placed = [&](const Tensor& part) { return onNewAxis ? expandDims(part, axis) : part; };

  Dims shape = placed(first).shape();
  shape[axis] = 0;
  // Floats first: they decide the dtype even if the integers among them have none in common.
  const auto firstFloat =
      std::ranges::find_if(parts, [](const Tensor* part) { return isFloat(part->dtype()); });
  DType dtype = (firstFloat != parts.end() ? **firstFloat : first).dtype();
  for (const Tensor* part : parts) {
    Dims expected = first.shape();
    if (!onNewAxis && part->rank() == first.rank()) expected[axis] = part->shape()[axis];
    if (part->shape() != expected) {
      fail(ErrorCode::kShape,
           {"cannot join ", first.shape(), " and ", part->shape(), " along axis ", axisNumber});
    }
    requireConvertible(part->dtype(), dtype);
    dtype = commonType(dtype, part->dtype());
    grow(shape, axis, onNewAxis ? 1 : part->shape()[axis]);
  }

  Tensor out(dtype, std::move(shape));
  int64_t start = 0;
  for (const Tensor* part : parts) {
    const Tensor source = placed(*part);
    copyElements(narrow(out, axis, start, source.shape()[axis]), source);
    start += source.shape()[axis];
  }
  return withOwnText(std::move(out));
}

Dims paddedShape(const Tensor& x, const Dims& widths) {
  if (widths.size() != 2 * x.rank()) {
    fail(ErrorCode::kShape,
         {"needs a pair of widths for each axis of ", x.shape(), ", got ", int64_t(widths.size() / 2)});
  }
  Dims shape = x.shape();
  for (size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] < 0)
      fail(ErrorCode::kArgument, {"widths for ", x.shape(), " cannot be negative, got ", widths});
    grow(shape, i / 2, widths[i]);
  }
  return shape;
}

// Leaves out the padding of each axis from `first` on.
Tensor insideOf(Tensor padded, const Tensor& x, const Dims& widths, size_t first) {
  for (size_t axis = first; axis < x.rank(); ++axis)
    padded = narrow(padded, axis, widths[2 * axis], x.shape()[axis]);
  return padded;
}

// Fills the end of an axis, after `length` values that begin at `start`.
void extend(const Tensor& slab, size_t axis, int64_t start, int64_t length, PadMode mode) {
  const int64_t end = slab.shape()[axis];
  int64_t filled = start + length;
  if (mode == PadMode::kEdge || length == 1)
    return copyElements(narrow(slab, axis, filled, end - filled), narrow(slab, axis, filled - 1, 1));
  // What is filled stays whole periods, or whole reflections, and so doubles each time.
  const bool reflects = mode == PadMode::kReflect;
  while (filled < end) {
    const int64_t count = std::min(filled - start - (reflects ? 1 : 0), end - filled);
    copyElements(narrow(slab, axis, filled, count),
                 reflects ? narrow(slab, axis, filled - 2, count, -1) : narrow(slab, axis, start, count));
    filled += count;
  }
}

}  // namespace

Tensor concat(std::span<const Tensor* const> parts, int64_t axis) { return join(parts, axis, false); }
Tensor stack(std::span<const Tensor* const> parts, int64_t axis) { return join(parts, axis, true); }

Tensor tile(const Tensor& x, Dims repeats) {
  if (std::ranges::any_of(repeats, [](int64_t count) { return count < 0; })) {
    fail(ErrorCode::kArgument, {"repeats for ", x.shape(), " cannot be negative, got ", repeats});
  }
  Tensor source = x;
  while (source.rank() < repeats.size()) source = expandDims(source, 0);
  while (repeats.size() < source.rank()) repeats.insert(0, 1);
  Dims shape = source.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = checkedProduct(shape[axis], repeats[axis]).value_or(INT64_MAX);
  }
  Tensor out(x.dtype(), std::move(shape));
  if (out.empty()) return out;

  // Each axis becomes two, of which the outer repeats. Leaving out those of size 1 keeps the rank within
  // limits.
  Dims split;
  Dims strides;
  for (size_t axis = 0; axis < source.rank(); ++axis) {
    for (const auto& [size, stride] :
         {std::pair{repeats[axis], int64_t{0}}, {source.shape()[axis], source.strides()[axis]}}) {
      if (size == 1) continue;
      split.append(size);
      strides.append(stride);
    }
  }
  copyElements(out.view(split, rowMajorStrides(split)), source.view(split, strides));
  return withOwnText(std::move(out));
}

Tensor pad(const Tensor& x, const Dims& widths, const Tensor& value) {
  Tensor out(x.dtype(), paddedShape(x, widths));
  copyElements(out, value);
  copyElements(insideOf(out, x, widths, 0), x);
  return withOwnText(std::move(out));
}

// Each axis is padded from what the earlier ones have made, which gives the corners.
Tensor padFromEdges(const Tensor& x, const Dims& widths, PadMode mode) {
  Dims shape = paddedShape(x, widths);
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.shape()[axis] == 0 && shape[axis] > 0)
      fail(ErrorCode::kShape, {"axis ", int64_t(axis), " of ", x.shape(), " has no values to repeat"});
  }
  Tensor out(x.dtype(), std::move(shape));
  if (out.empty()) return out;
  copyElements(insideOf(out, x, widths, 0), x);
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const Tensor slab = insideOf(out, x, widths, axis + 1);
    extend(slab, axis, widths[2 * axis], x.shape()[axis], mode);
    extend(flip(slab, onlyAxis(axis)), axis, widths[(2 * axis) + 1], x.shape()[axis], mode);
  }
  return withOwnText(std::move(out));
}

Tensor triangle(const Tensor& x, int64_t diagonal, bool lower) {
  if (x.rank() < 2) fail(ErrorCode::kShape, {"needs at least two axes, got ", x.shape()});
  Tensor out = convert(x, x.dtype());
  if (out.empty()) return out;
  const int64_t columns = x.shape().back();
  const int64_t rows = x.shape()[x.rank() - 2];
  const size_t bytes = byteSize(x.dtype());
  for (int64_t line = 0; line < static_cast<int64_t>(out.size()) / columns; ++line) {
    const int64_t edge = std::clamp<int64_t>((line % rows) + diagonal + (lower ? 1 : 0), 0, columns);
    std::byte* start = offsetBy(out.data(), ((line * columns) + (lower ? edge : 0)) * bytes);
    std::memset(start, 0, (lower ? columns - edge : edge) * bytes);
  }
  return out;
}

}  // namespace ht
