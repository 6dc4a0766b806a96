#include "tensor/shape.h"

#include <algorithm>

#include "base/error.h"
#include "base/sizes.h"

namespace ht {
namespace {

constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;

void checkRank(const Dims& sizes, size_t limit) {
  if (sizes.size() > limit) {
    fail(ErrorCode::kShape, {"rank ", int64_t(sizes.size()), " is above the limit of ", int64_t(limit)});
  }
}

}  // namespace

int64_t checkPartialShape(const Dims& sizes) {
  checkRank(sizes, kMaxPartialRank);
  int64_t positiveProduct = 1;
  int64_t smallest = 1;
  for (const int64_t size : sizes) {
    if (size < kUnknownSize) fail(ErrorCode::kShape, {"shape ", sizes, " has a negative size"});
    const auto product = checkedProduct(positiveProduct, std::max<int64_t>(size, 1));
    if (!product) fail(ErrorCode::kShape, {"the sizes of ", sizes, " multiply to more than 2^63 - 1"});
    positiveProduct = *product;
    smallest = std::min(smallest, size);
  }
  return smallest > 0 ? positiveProduct : smallest;
}

bool areCompatible(const Dims& a, const Dims& b) {
  return std::ranges::equal(
      a, b, [](int64_t x, int64_t y) { return x == y || x == kUnknownSize || y == kUnknownSize; });
}

Dims mergeShapes(const Dims& a, const Dims& b) {
  if (a.size() != b.size()) {
    fail(ErrorCode::kShape,
         {"ranks ", int64_t(a.size()), " and ", int64_t(b.size()), " differ: ", a, " and ", b});
  }
  if (!areCompatible(a, b)) fail(ErrorCode::kShape, {"known sizes differ: ", a, " and ", b});
  Dims merged = a;
  for (size_t axis = 0; axis < a.size(); ++axis) merged[axis] = std::max(a[axis], b[axis]);
  checkPartialShape(merged);
  return merged;
}

Dims spliceShape(const Dims& sizes, int64_t begin, int64_t end, const Dims& inserted) {
  if (begin < 0 || begin > end || end > int64_t(sizes.size())) {
    fail(ErrorCode::kIndex, {"dimension ", begin, " is out of range for shape ", sizes});
  }
  Dims spliced = sizes;
  for (int64_t axis = begin; axis < end; ++axis) spliced.erase(begin);
  for (const int64_t size : inserted) spliced.insert(begin++, size);
  checkPartialShape(spliced);
  return spliced;
}

Dims removeSizes(const Dims& sizes, int64_t begin, int64_t end) {
  const size_t first = resolveAxis(begin, sizes, 1);
  return spliceShape(sizes, first, std::max(first, resolveAxis(end, sizes, 1)), {});
}

int64_t checkShape(const Dims& shape) {
  checkRank(shape, kMaxRank);
  const int64_t count = checkPartialShape(shape);
  if (count == kUnknownSize)
    fail(ErrorCode::kShape, {"shape ", shape, " has a negative size, or an unknown one"});
  if (std::ranges::any_of(shape, [](int64_t size) { return size > kMaxSafeInteger; })) {
    fail(ErrorCode::kShape, {"shape ", shape, " has a size above 2^53 - 1"});
  }
  return count;
}

int64_t elementCount(DimsView shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

Dims rowMajorStrides(const Dims& shape) {
  Dims strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * std::max<int64_t>(shape[axis - 1], 1);
  }
  return strides;
}

bool canBroadcast(const Dims& a, const Dims& b) {
  for (size_t fromEnd = 1; fromEnd <= std::min(a.size(), b.size()); ++fromEnd) {
    const int64_t x = a[a.size() - fromEnd];
    const int64_t y = b[b.size() - fromEnd];
    if (x != y && x != 1 && y != 1) return false;
  }
  return true;
}

Dims broadcastShapes(const Dims& a, const Dims& b) {
  if (!canBroadcast(a, b)) fail(ErrorCode::kShape, {"shapes do not broadcast: ", a, " and ", b});
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims shape = a.size() < b.size() ? b : a;
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = shape[shape.size() - shorter.size() + i];
    if (size == 1) size = shorter[i];
  }
  return shape;
}

bool broadcastsTo(const Dims& from, const Dims& to) {
  return canBroadcast(from, to) && broadcastShapes(from, to) == to;
}

Dims inferShape(Dims shape, const Dims& from) {
  const Dims asked = shape;
  const int64_t count = elementCount(from);
  const auto unknowns = std::ranges::count(shape, kUnknownSize);
  if (unknowns > 1) fail(ErrorCode::kShape, {"only one size may be -1, got ", asked, " for ", from});
  if (unknowns == 1) {
    int64_t& unknown = *std::ranges::find(shape, kUnknownSize);
    unknown = 1;
    const int64_t known = checkShape(shape);
    if (known == 0) fail(ErrorCode::kShape, {"the -1 of ", asked, " is ambiguous beside a 0, for ", from});
    unknown = count / known;
  }
  if (checkShape(shape) != count) {
    fail(ErrorCode::kShape, {"shape ", asked, " cannot hold the ", count, " elements of ", from});
  }
  return shape;
}

size_t resolveAxis(int64_t axis, const Dims& shape, size_t extra) {
  const auto rank = int64_t(shape.size()) + int64_t(extra);
  if (axis < -rank || axis >= rank) {
    fail(ErrorCode::kIndex, {"axis ", axis, " is out of range for shape ", shape});
  }
  return axis < 0 ? axis + rank : axis;
}

size_t resolveIndex(int64_t index, size_t axis, const Dims& shape) {
  if (index < -shape[axis] || index >= shape[axis]) {
    fail(ErrorCode::kIndex, {"index ", index, " is out of range for axis ", int64_t(axis), " of ", shape});
  }
  return index < 0 ? index + shape[axis] : index;
}

int64_t rowMajorPosition(const Dims& coordinates, const Dims& shape) {
  if (coordinates.size() != shape.size()) {
    fail(ErrorCode::kIndex, {"needs one coordinate for each axis of ", shape, ", got ", coordinates});
  }
  int64_t position = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    position = (position * shape[axis]) + resolveIndex(coordinates[axis], axis, shape);
  }
  return position;
}

AxisSet resolveAxes(const Dims& axes, const Dims& shape) {
  AxisSet set = 0;
  for (const int64_t axis : axes) {
    const size_t resolved = resolveAxis(axis, shape);
    if (contains(set, resolved)) fail(ErrorCode::kIndex, {"axes ", axes, " repeat an axis of ", shape});
    set |= onlyAxis(resolved);
  }
  return set;
}

}  // namespace ht
