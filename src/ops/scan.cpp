#include "ops/scan.h"

#include <algorithm>

#include "drivers/lines.h"
#include "drivers/map.h"
#include "kernels/reduce.h"
#include "ops/reduce.h"

namespace ht {
namespace {

// Lines that are summed side by side.
constexpr size_t kWidest = 128;

// Down the columns.
void scanColumns(const Matrix& from, const Matrix& to, size_t length, size_t width) {
  DType wide = to.dtype == DType::kUint64 ? DType::kUint64 : DType::kInt64;
  if (isFloat(to.dtype)) wide = DType::kFloat64;
  Block block;
  double totals[kWidest];
  double errors[kWidest];
  uint64_t integerTotals[kWidest];
  for (size_t i = 0; i < width; ++i) totals[i] = errors[i] = integerTotals[i] = 0;
  const Matrix staged = Matrix::dense(&block, wide, width);
  forEachPiece(length, kBlockSize / width, [&](size_t row, size_t rows) {
    copyMatrix(from.at(row, 0), staged, rows, width);
    if (wide == DType::kFloat64) {
      kernels::accumulate(block.as<double>(), rows, width, totals, errors);
    } else {
      kernels::accumulate(block.as<uint64_t>(), rows, width, integerTotals);
    }
    copyMatrix(staged, to.at(row, 0), rows, width);
  });
}

}  // namespace

Tensor cumsum(const Tensor& x, size_t axis, std::optional<DType> dtype) {
  Tensor out(totalType(x, dtype), x.shape());
  if (out.empty()) return out;
  LoopNest nest = loopsAround(axis, x, out);
  const LoopNest::Loop across = nest.takeInner();
  const auto length = static_cast<size_t>(x.shape()[axis]);
  const size_t widest = std::min(across.size, out.strides()[axis] == 1 ? 8 : kWidest);
  const size_t groups = divideUp(across.size, widest);
  const Matrix from{x.data(), x.dtype(), x.step(axis), across.steps[0]};
  const Matrix to{out.data(), out.dtype(), out.step(axis), across.steps[1]};
  const size_t taskSize = length * widest;
  parallelPieces(nest.iterations() * groups, 16384 / taskSize, 2.0 * taskSize,
                 [&](size_t first, size_t count) {
                   for (size_t task = first; task < first + count; ++task) {
                     const Offsets offsets = nest.offsets(task / groups);
                     const size_t column = task % groups * widest;
                     scanColumns(from.movedBy(offsets[0]).at(0, column), to.movedBy(offsets[1]).at(0, column),
                                 length, std::min(widest, across.size - column));
                   }
                 });
  return out;
}

}  // namespace ht
