#include "ops/gather.h"

#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/copy.h"
#include "ops/convert.h"
#include "ops/reduce.h"

namespace ht {
namespace {

// `origins` is x at position 0 of the indexed axis. It and `positions` broadcast to `shape`.
Tensor gather(const Tensor& origins, const Tensor& positions, size_t positionStep, Dims shape) {
  Tensor out(origins.dtype(), std::move(shape));
  const Tensor* const operands[] = {&out, &origins, &positions};
  forEachTile(operands, kCheap, [&](const Matrix* tiles, size_t rows, size_t columns) {
    kernels::gatherGrid(tiles[1].grid(), tiles[2].grid(), positionStep, tiles[0].grid(), rows, columns,
                        byteSize(out.dtype()));
  });
  return withOwnText(std::move(out));
}

void forEachNonZero(const Tensor& x, FunctionRef<void(size_t)> visit) {
  Block block;
  forEachPiece(x.size(), kBlockSize, [&](size_t start, size_t count) {
    readRange(x, start, count, DType::kBool, &block);
    for (size_t i = 0; i < count; ++i) {
      if (block.as<uint8_t>()[i] != 0) visit(start + i);
    }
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
    for (size_t i = 0; i < count; ++i) {
      const int64_t index = block.as<int64_t>()[i];
      const bool isPlain = index >= 0 && index < length;
      resolved[start + i] =
          isPlain ? index : resolveIndex(wraps && index < 0 ? INT64_MAX : index, axis, shape);
    }
  });
  return positions;
}

Tensor take(const Tensor& x, const Tensor& indices, size_t axis) {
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
  return gather(x.view(shape, originStrides), positions.view(shape, positionStrides), x.step(axis), shape);
}

Tensor takeAlongAxis(const Tensor& x, const Tensor& indices, size_t axis) {
  Dims originShape = x.shape();
  originShape[axis] = 1;
  if (indices.rank() != x.rank() || !canBroadcast(originShape, indices.shape())) {
    fail(ErrorCode::kShape,
         {"indices ", indices.shape(), " must match ", x.shape(), " on every axis but ", int64_t(axis)});
  }
  const Tensor positions = resolvePositions(indices, x.shape(), axis);
  return gather(x.view(originShape, x.strides()), positions, x.step(axis),
                broadcastShapes(originShape, indices.shape()));
}

Tensor nonzero(const Tensor& x) {
  x.requireNumeric();
  for (const int64_t size : x.shape()) requireIndexable(size, x);
  int64_t count = 0;
  forEachNonZero(x, [&](size_t /*position*/) { ++count; });
  Tensor out(DType::kInt32, {count, x.rank()});
  size_t found = 0;
  forEachNonZero(x, [&](size_t position) {
    uint32_t* coordinates = out.data<uint32_t>() + (found++ * x.rank());
    for (size_t axis = x.rank(); axis-- > 0;) {
      const auto size = static_cast<size_t>(x.shape()[axis]);
      coordinates[axis] = position % size;
      position /= size;
    }
  });
  return out;
}

}  // namespace ht
