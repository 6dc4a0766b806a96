#include "drivers/copy.h"

#include <algorithm>

#include "drivers/loop_nest.h"
#include "drivers/map.h"

namespace ht {
namespace {

// Calls body(part of the tensor, position in the range, rows, columns).
void forEachPartOfRange(const Tensor& tensor, size_t start, size_t count,
                        FunctionRef<void(const Matrix&, size_t, size_t, size_t)> body) {
  if (count == 0) return;
  LoopNest nest(tensor.shape(), {&tensor});
  const LoopNest::Loop columns = nest.takeInner();
  const LoopNest::Loop rows = nest.takeInner();
  const Matrix origin{tensor.data(), tensor.dtype(), rows.steps[0], columns.steps[0]};
  for (size_t done = 0; done < count;) {
    const size_t column = (start + done) % columns.size;
    const size_t line = (start + done) / columns.size;
    const size_t row = line % rows.size;
    const size_t width = std::min(columns.size - column, count - done);
    const size_t height = width == columns.size ? std::min(rows.size - row, (count - done) / width) : 1;
    body(origin.movedBy(nest.offsets(line / rows.size)[0]).at(row, column), done, height, width);
    done += height * width;
  }
}

}  // namespace

void copyElements(const Tensor& target, const Tensor& source, Rounding rounding) {
  const Tensor* const operands[] = {&target, &source};
  forEachTile(operands, kCheap, [&](const Matrix* tiles, size_t rows, size_t columns) {
    copyMatrix(tiles[1], tiles[0], rows, columns, rounding);
  });
}

Tensor scratchCopy(const Tensor& source) {
  Tensor copy(source.dtype(), source.shape(), Storage::Kind::kScratch);
  copyElements(copy, source);
  return copy;
}

Tensor scalarTensor(const Scalar& scalar, DType dtype) {
  requireNumeric(dtype);
  scalar.requireFits(dtype);
  Tensor tensor(dtype, {}, Storage::Kind::kScratch);
  const DType wide = scalar.value < 0 ? DType::kInt64 : DType::kUint64;
  const bool exact = scalar.kind == Scalar::Kind::kBigInt && scalar.fits(wide);
  convertRun(exact ? wide : DType::kFloat64, exact ? static_cast<const void*>(&scalar.bits) : &scalar.value,
             dtype, tensor.data(), 1);
  return tensor;
}

void readRange(const Tensor& source, size_t start, size_t count, DType dtype, void* buffer) {
  forEachPartOfRange(source, start, count, [&](const Matrix& part, size_t done, size_t rows, size_t columns) {
    copyMatrix(part, Matrix::dense(buffer, dtype, columns).at(0, done), rows, columns);
  });
}

void writeRange(const Tensor& target, size_t start, size_t count, DType dtype, const void* buffer) {
  forEachPartOfRange(target, start, count, [&](const Matrix& part, size_t done, size_t rows, size_t columns) {
    copyMatrix(Matrix::dense(const_cast<void*>(buffer), dtype, columns).at(0, done), part, rows, columns);
  });
}

}  // namespace ht
