#include "ops/gather.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/copy.h"
#include "kernels/positions.h"
#include "kernels/ranking.h"
#include "ops/convert.h"
#include "ops/reduce.h"
#include "tensor/views.h"

namespace ht {
namespace {

Tensor gather(const Choice& choice) {
  Tensor out(choice.origins.dtype(), choice.origins.shape());
  const Tensor* const operands[] = {&out, &choice.origins, &choice.positions};
  forEachTile(operands, kCheap, [&](const Matrix* tiles, size_t rows, size_t columns) {
    kernels::gatherGrid(tiles[1].grid(), tiles[2].grid(), choice.step, tiles[0].grid(), rows, columns,
                        byteSize(out.dtype()));
  });
  return withOwnText(std::move(out));
}

// Calls visit(bytes that are 0 where x is, their first position, their count).
void forEachBlockOfTruths(const Tensor& x, FunctionRef<void(const uint8_t*, size_t, size_t)> visit) {
  const bool inPlace = x.dtype() == DType::kBool && x.isContiguous();
  Block block;
  forEachPiece(x.size(), sizeof(block), [&](size_t start, size_t count) {
    if (!inPlace) readRange(x, start, count, DType::kBool, &block);
    visit(inPlace ? x.data<uint8_t>() + start : block.as<uint8_t>(), start, count);
  });
}

}  // namespace

Tensor resolvePositions(const Tensor& indices, const Dims& shape, size_t axis) {
  if (!isInteger(indices.dtype())) {
    fail(ErrorCode::kDType,
         {"indices into ", shape, " must be integers, got ", name(indices.dtype()), " ", indices.shape()});
  }
  Tensor positions(DType::kUint32, indices.shape(), Storage::Kind::kScratch);
  auto* resolved = positions.data<uint32_t>();
  const int64_t length = shape[axis];
  const bool wraps = indices.dtype() == DType::kUint64;
  Block block;
  forEachPiece(indices.size(), kBlockSize, [&](size_t start, size_t count) {
    readRange(indices, start, count, DType::kInt64, &block);
    const auto* given = block.as<int64_t>();
    // An index is refused by its own value, which for uint64 is never negative.
    const size_t good = kernels::resolveIndices(given, count, length, !wraps, resolved + start);
    if (good < count) resolveIndex(wraps && given[good] < 0 ? INT64_MAX : given[good], axis, shape);
  });
  return positions;
}

void requireMask(const Tensor& mask) {
  if (mask.dtype() != DType::kBool)
    fail(ErrorCode::kDType, {"mask must be bool, got ", name(mask.dtype()), " ", mask.shape()});
}

Choice chooseSlices(const Tensor& x, const Tensor& indices, size_t axis) {
  const Tensor positions = resolvePositions(indices, x.shape(), axis);
  Dims shape = x.shape();
  Dims originStrides = x.strides();
  Dims positionStrides(x.rank() - 1, 0);
  shape.erase(axis);
  originStrides.erase(axis);
  for (size_t i = 0; i < positions.rank(); ++i) {
    shape.insert(axis + i, positions.shape()[i]);
    originStrides.insert(axis + i, 0);
    positionStrides.insert(axis + i, positions.strides()[i]);
  }
  return {x.view(shape, originStrides), positions.view(shape, positionStrides), x.step(axis)};
}

Choice chooseElements(const Tensor& x, const Tensor& indices, size_t axis) {
  Dims originShape = x.shape();
  originShape[axis] = 1;
  if (indices.rank() != x.rank() || !canBroadcast(originShape, indices.shape())) {
    fail(ErrorCode::kShape,
         {"indices ", indices.shape(), " must match ", x.shape(), " on every axis but ", int64_t(axis)});
  }
  return {broadcastTo(x.view(originShape, x.strides()), broadcastShapes(originShape, indices.shape())),
          resolvePositions(indices, x.shape(), axis), x.step(axis)};
}

Tensor take(const Tensor& x, const Tensor& indices, size_t axis) {
  return gather(chooseSlices(x, indices, axis));
}

Tensor takeAlongAxis(const Tensor& x, const Tensor& indices, size_t axis) {
  return gather(chooseElements(x, indices, axis));
}

Tensor selectWhere(const Tensor& x, const Tensor& mask) {
  requireMask(mask);
  if (mask.rank() > x.rank() || mask.shape() != Dims(DimsView(x.shape()).first(mask.rank())))
    fail(ErrorCode::kShape, {"the mask ", mask.shape(), " must match the leading axes of ", x.shape()});
  const Tensor slices = flatten(expandDims(x, 0), 0, mask.rank());
  return take(slices, flatten(nonzero(flatten(mask, 0, -1)), 0, -1), 0);
}

Tensor nonzero(const Tensor& x) {
  x.requireNumeric();
  for (const int64_t size : x.shape()) requireIndexable(size, x);
  int64_t total = 0;
  forEachBlockOfTruths(x, [&](const uint8_t* truths, size_t /*start*/, size_t count) {
    total += kernels::countTrue(truths, count);
  });
  Tensor out(DType::kInt32, {total, x.rank()});
  if (out.empty()) return out;
  uint32_t sizes[kMaxRank];
  std::ranges::copy(x.shape(), sizes);
  auto* next = out.data<uint32_t>();
  forEachBlockOfTruths(x, [&](const uint8_t* truths, size_t start, size_t count) {
    uint16_t picked[sizeof(Block)];
    const size_t found = kernels::pickTrue(truths, count, picked);
    kernels::unravel(picked, found, start, sizes, x.rank(), next);
    next += found * x.rank();
  });
  return out;
}

}  // namespace ht
