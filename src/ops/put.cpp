#include "ops/put.h"

#include "drivers/copy.h"
#include "drivers/loop_nest.h"
#include "drivers/matrix.h"
#include "kernels/binary.h"
#include "ops/convert.h"
#include "ops/gather.h"

namespace ht {
namespace {

void addMatrix(const Matrix& from, const Matrix& to, size_t rows, size_t columns) {
  const DType wide = computeType(to.dtype);
  Block blocks[3];
  forEachBlock(rows, columns, false, [&](size_t row, size_t column, size_t height, size_t width) {
    const void* const terms[] = {stage(to.at(row, column), height, width, wide, &blocks[0]),
                                 stage(from.at(row, column), height, width, wide, &blocks[1])};
    forType(kernels::kAdd, wide)(terms, &blocks[2], height * width);
    copyMatrix(Matrix::dense(&blocks[2], wide, width), to.at(row, column), height, width);
  });
}

}  // namespace

void put(const Tensor& target, const Tensor& indices, const Tensor& values, size_t axis, bool accumulate) {
  target.requireWritable();
  requireConvertible(values.dtype(), target.dtype());
  const Tensor positions = resolvePositions(indices, target.shape(), axis);
  Dims shape = target.shape();
  shape.erase(axis);
  for (size_t i = 0; i < indices.rank(); ++i) shape.insert(axis + i, indices.shape()[i]);
  const Tensor source = broadcastSource(target.mayOverlap(values) ? scratchCopy(values) : values, shape);
  if (source.empty()) return;

  // `chosen` walks the source along the indices, and `slice` both tensors along the other axes.
  LoopNest chosen(1);
  LoopNest slice(2);
  for (size_t i = 0; i < shape.size(); ++i) {
    LoopNest::Loop loop{.size = static_cast<size_t>(shape[i]), .steps = {source.step(i)}};
    const bool isIndexed = i >= axis && i < axis + indices.rank();
    if (!isIndexed) loop.steps[1] = target.step(i < axis ? i : i + 1 - indices.rank());
    (isIndexed ? chosen : slice).addInner(loop);
  }
  const LoopNest::Loop columns = slice.takeInner();
  const LoopNest::Loop rows = slice.takeInner();
  const Matrix sources{source.data(), source.dtype(), rows.steps[0], columns.steps[0]};
  const Matrix targets{target.data(), target.dtype(), rows.steps[1], columns.steps[1]};
  for (size_t part = 0; part < slice.iterations(); ++part) {
    const Offsets offsets = slice.offsets(part);
    for (size_t i = 0; i < positions.size(); ++i) {
      const Matrix from = sources.movedBy(offsets[0] + chosen.offsets(i)[0]);
      const Matrix to = targets.movedBy(offsets[1] + (positions.data<uint32_t>()[i] * target.step(axis)));
      accumulate ? addMatrix(from, to, rows.size, columns.size)
                 : copyMatrix(from, to, rows.size, columns.size);
    }
  }
}

}  // namespace ht
