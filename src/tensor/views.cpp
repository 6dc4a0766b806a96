#include "tensor/views.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace ht {
namespace {

struct Range {
  int64_t start;
  int64_t length;
};

Range resolveRange(const Index& index, int64_t size) {
  if (index.step == 0) fail(ErrorCode::kArgument, {"a slice's step cannot be 0"});
  const int64_t back = index.step < 0 ? 1 : 0;
  const auto bound = [&](int64_t at) { return std::clamp(at < 0 ? at + size : at, -back, size - back); };
  const int64_t start = bound(index.start);
  const int64_t distance = back != 0 ? start - bound(index.stop) : bound(index.stop) - start;
  return {.start = start, .length = distance > 0 ? ((distance - 1) / std::abs(index.step)) + 1 : 0};
}

// A step that is never taken may be too large to multiply.
int64_t steppedStride(int64_t stride, int64_t step, int64_t length) {
  return length > 1 ? stride * step : stride;
}

void requireAxesFor(size_t indices, const Tensor& tensor) {
  if (indices > tensor.rank()) {
    fail(ErrorCode::kIndex, {int64_t(indices), " indices are too many for shape ", tensor.shape()});
  }
}

}  // namespace

Tensor slice(const Tensor& tensor, std::span<const Index> indices) {
  const auto count = [&](Index::Kind kind) -> size_t {
    return std::ranges::count(indices, kind, &Index::kind);
  };
  const size_t named = count(Index::Kind::kAt) + count(Index::Kind::kRange);
  requireAxesFor(named, tensor);
  if (count(Index::Kind::kEllipsis) > 1) fail(ErrorCode::kIndex, {"only one '...' is allowed"});

  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  int64_t offset = 0;
  size_t source = 0;
  size_t axis = 0;
  for (const Index& index : indices) {
    switch (index.kind) {
      case Index::Kind::kAt:
        offset += strides[axis] * static_cast<int64_t>(resolveIndex(index.start, source++, tensor.shape()));
        shape.erase(axis);
        strides.erase(axis);
        break;
      case Index::Kind::kRange: {
        const Range range = resolveRange(index, shape[axis]);
        if (range.length > 0) offset += strides[axis] * range.start;
        shape[axis] = range.length;
        strides[axis] = steppedStride(strides[axis], index.step, range.length);
        ++source;
        ++axis;
        break;
      }
      case Index::Kind::kEllipsis:
        source += tensor.rank() - named;
        axis += tensor.rank() - named;
        break;
      case Index::Kind::kNewAxis:
        shape.insert(axis, 1);
        strides.insert(axis++, 0);
        break;
    }
  }
  return tensor.view(std::move(shape), std::move(strides), offset);
}

Tensor select(const Tensor& tensor, const Dims& coordinates) {
  const size_t fixed = coordinates.size();
  requireAxesFor(fixed, tensor);
  int64_t offset = 0;
  for (size_t axis = 0; axis < fixed; ++axis) {
    offset +=
        tensor.strides()[axis] * static_cast<int64_t>(resolveIndex(coordinates[axis], axis, tensor.shape()));
  }
  return tensor.view(Dims(DimsView(tensor.shape()).subspan(fixed)),
                     Dims(DimsView(tensor.strides()).subspan(fixed)), offset);
}

Tensor narrow(const Tensor& tensor, size_t axis, int64_t start, int64_t length, int64_t step) {
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  const int64_t offset = start * strides[axis];
  shape[axis] = length;
  strides[axis] = steppedStride(strides[axis], step, length);
  return tensor.view(std::move(shape), std::move(strides), offset);
}

Tensor checkedNarrow(const Tensor& tensor, size_t axis, int64_t start, int64_t length) {
  const int64_t size = tensor.shape()[axis];
  const int64_t first = start < 0 ? start + size : start;
  if (first < 0 || length < 0 || length > size - first) {
    fail(ErrorCode::kIndex, {"axis ", int64_t(axis), " of ", tensor.shape(), " does not have ", length,
                             " positions from ", start});
  }
  return narrow(tensor, axis, first, length);
}

Tensor splitAxis(const Tensor& tensor, size_t axis, int64_t outer) {
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  shape[axis] /= outer;
  strides.insert(axis, strides[axis] * shape[axis]);
  shape.insert(axis, outer);
  return tensor.view(std::move(shape), std::move(strides));
}

Tensor unfold(const Tensor& tensor, size_t axis, int64_t size, int64_t step) {
  if (size < 0 || step < 1)
    fail(ErrorCode::kArgument,
         {"needs a size of 0 or more and a step of 1 or more, got ", size, " and ", step});
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  if (size > shape[axis])
    fail(ErrorCode::kShape,
         {"a window of ", size, " does not fit axis ", int64_t(axis), " of ", tensor.shape()});
  shape.append(size);
  strides.append(strides[axis]);
  shape[axis] = ((shape[axis] - size) / step) + 1;
  strides[axis] = steppedStride(strides[axis], step, shape[axis]);
  const bool overlaps = step < size && shape[axis] > 1;
  const Tensor windows = tensor.view(std::move(shape), std::move(strides));
  return overlaps ? windows.readOnly() : windows;
}

// From the last axis back, each new size is cut from a run of old axes that follow one another in memory.
std::optional<Tensor> reshapeInPlace(const Tensor& tensor, const Dims& shape) {
  if (tensor.isContiguous()) return tensor.view(shape, rowMajorStrides(shape));
  Dims strides(shape.size(), 0);
  size_t old = tensor.rank();
  int64_t left = 1;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    while (left % shape[axis] != 0) {
      const int64_t size = tensor.shape()[--old];
      if (size == 1) continue;
      if (left == 1) stride = tensor.strides()[old];
      if (tensor.strides()[old] != stride * left) return std::nullopt;
      left *= size;
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return tensor.view(shape, std::move(strides));
}

Tensor diagonal(const Tensor& tensor, int64_t offset, int64_t firstAxis, int64_t secondAxis) {
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  if (shape.size() < 2) fail(ErrorCode::kShape, {"needs at least two axes, got ", shape});
  resolveAxes({firstAxis, secondAxis}, shape);
  const size_t down = resolveAxis(firstAxis, shape);
  const size_t across = resolveAxis(secondAxis, shape);
  const int64_t row = std::max<int64_t>(-offset, 0);
  const int64_t column = std::max<int64_t>(offset, 0);
  const int64_t length = std::max<int64_t>(std::min(shape[down] - row, shape[across] - column), 0);
  const int64_t start =
      length > 0 && !tensor.empty() ? (row * strides[down]) + (column * strides[across]) : 0;
  shape.append(length);
  // Strides that are never used can be huge.
  strides.append(length > 1 && !tensor.empty() ? strides[down] + strides[across] : 1);
  for (const size_t axis : {std::max(down, across), std::min(down, across)}) {
    shape.erase(axis);
    strides.erase(axis);
  }
  return tensor.view(std::move(shape), std::move(strides), start);
}

Tensor permute(const Tensor& tensor, const Dims& axes) {
  if (resolveAxes(axes, tensor.shape()) != allAxes(tensor.rank())) {
    fail(ErrorCode::kIndex, {"axes ", axes, " must name every axis of ", tensor.shape()});
  }
  Dims shape = axes;
  Dims strides = axes;
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = resolveAxis(axes[i], tensor.shape());
    shape[i] = tensor.shape()[axis];
    strides[i] = tensor.strides()[axis];
  }
  return tensor.view(std::move(shape), std::move(strides));
}

Tensor reverseAxes(const Tensor& tensor) {
  Dims axes;
  for (size_t axis = tensor.rank(); axis-- > 0;) axes.append(static_cast<int64_t>(axis));
  return permute(tensor, axes);
}

Tensor moveToEnd(const Tensor& tensor, AxisSet axes) {
  Dims order;
  for (const bool moved : {false, true}) {
    for (size_t axis = 0; axis < tensor.rank(); ++axis) {
      if (contains(axes, axis) == moved) order.append(axis);
    }
  }
  return permute(tensor, order);
}

Tensor swapAxes(const Tensor& tensor, int64_t a, int64_t b) {
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  const size_t first = resolveAxis(a, shape);
  const size_t second = resolveAxis(b, shape);
  std::swap(shape[first], shape[second]);
  std::swap(strides[first], strides[second]);
  return tensor.view(std::move(shape), std::move(strides));
}

Tensor squeeze(const Tensor& tensor, AxisSet axes) {
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  for (size_t axis = tensor.rank(); axis-- > 0;) {
    if (!contains(axes, axis)) continue;
    if (shape[axis] != 1) {
      fail(ErrorCode::kShape, {"axis ", int64_t(axis), " of ", tensor.shape(), " does not have size 1"});
    }
    shape.erase(axis);
    strides.erase(axis);
  }
  return tensor.view(std::move(shape), std::move(strides));
}

AxisSet axesOfSizeOne(const Tensor& tensor) {
  AxisSet axes = 0;
  for (size_t axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape()[axis] == 1) axes |= onlyAxis(axis);
  }
  return axes;
}

Tensor expandDims(const Tensor& tensor, int64_t axis) {
  Dims shape = tensor.shape();
  Dims strides = tensor.strides();
  const size_t position = resolveAxis(axis, shape, 1);
  shape.insert(position, 1);
  strides.insert(position, 0);
  return tensor.view(std::move(shape), std::move(strides));
}

Tensor broadcastTo(const Tensor& tensor, const Dims& shape) {
  bool fits = tensor.rank() <= shape.size();
  Dims strides(shape.size(), 0);
  for (size_t axis = 0; fits && axis < tensor.rank(); ++axis) {
    const size_t target = shape.size() - tensor.rank() + axis;
    if (tensor.shape()[axis] == shape[target]) strides[target] = tensor.strides()[axis];
    fits = tensor.shape()[axis] == shape[target] || tensor.shape()[axis] == 1;
  }
  if (!fits) fail(ErrorCode::kShape, {"cannot broadcast ", tensor.shape(), " to ", shape});
  return tensor.view(shape, std::move(strides));
}

Tensor flip(const Tensor& tensor, AxisSet axes) {
  Tensor flipped = tensor;
  for (size_t axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t size = tensor.shape()[axis];
    if (contains(axes, axis)) flipped = narrow(flipped, axis, size - 1, size, -1);
  }
  return flipped;
}

Tensor bitcast(const Tensor& tensor, DType dtype) {
  requireNumeric(tensor.dtype());
  requireNumeric(dtype);
  const auto from = static_cast<int64_t>(byteSize(tensor.dtype()));
  const auto to = static_cast<int64_t>(byteSize(dtype));
  if (from == to) return tensor.viewAs(dtype);

  Dims shape = tensor.shape();
  Dims strides = tensor.empty() ? Dims(shape.size(), 0) : tensor.strides();
  bool fits = !shape.empty() && (shape.back() * from) % to == 0;
  if (fits && !tensor.empty()) {
    fits = (strides.back() == 1 || shape.back() == 1) && reinterpret_cast<uintptr_t>(tensor.data()) % to == 0;
  }
  for (size_t axis = 0; fits && axis + 1 < shape.size(); ++axis) {
    fits = shape[axis] == 1 || (strides[axis] * from) % to == 0;
    strides[axis] = strides[axis] * from / to;
  }
  if (!fits) {
    fail(ErrorCode::kShape, {"to view ", name(tensor.dtype()), " ", shape, " as ", name(dtype),
                             ", its last axis must be contiguous, aligned and hold whole elements"});
  }
  shape.back() = shape.back() * from / to;
  strides.back() = 1;
  return tensor.viewAs(dtype).view(std::move(shape), std::move(strides));
}

}  // namespace ht
