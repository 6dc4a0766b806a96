#include "ops/copy.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "ops/loop_nest.h"
#include "ops/map.h"
#include "tensor/views.h"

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

void forEachText(const Tensor& tensor, FunctionRef<void(Text)> visit) {
  Block block;
  forEachPiece(tensor.size(), kBlockSize, [&](size_t start, size_t count) {
    readRange(tensor, start, count, DType::kString, &block);
    std::for_each_n(block.as<Text>(), count, visit);
  });
}

Tensor copyText(const Tensor& source) {
  Tensor copy(DType::kString, source.shape(), Storage::Kind::kData, textBytes(source));
  Text* element = copy.data<Text>();
  std::byte* end = offsetBy(copy.data(), copy.size() * sizeof(Text));
  forEachText(source, [&](Text text) {
    if (text.length > 0) std::memcpy(end, reinterpret_cast<const void*>(text.address), text.length);
    *element++ = {.address = reinterpret_cast<uintptr_t>(end), .length = text.length};
    end = offsetBy(end, text.length);
  });
  return copy;
}

}  // namespace

void requireConvertible(DType from, DType to) {
  if ((from == DType::kString) != (to == DType::kString)) {
    fail(ErrorCode::kDType, {"cannot convert ", name(from), " to ", name(to)});
  }
}

void copyElements(const Tensor& target, const Tensor& source, Rounding rounding) {
  const Tensor* const operands[] = {&target, &source};
  forEachTile(operands, kCheap, [&](const Matrix* tiles, size_t rows, size_t columns) {
    copyMatrix(tiles[1], tiles[0], rows, columns, rounding);
  });
}

Tensor convert(const Tensor& source, DType dtype, Rounding rounding) {
  requireConvertible(source.dtype(), dtype);
  if (rounding.truncate && dtype != DType::kBFloat16) {
    fail(ErrorCode::kArgument, {"rounding 'truncate' is for bfloat16, not ", name(dtype)});
  }
  if (dtype == DType::kString) return copyText(source);
  Tensor target(dtype, source.shape());
  copyElements(target, source, rounding);
  return target;
}

Tensor convertIfNeeded(const Tensor& source, DType dtype) {
  return source.dtype() == dtype ? source : convert(source, dtype);
}

Tensor contiguous(const Tensor& source) {
  return source.isContiguous() ? source : convert(source, source.dtype());
}

Tensor reshape(const Tensor& source, const Dims& shape) {
  const Dims inferred = inferShape(shape, source.shape());
  if (auto view = reshapeInPlace(source, inferred)) return *std::move(view);
  return contiguous(source).view(inferred, rowMajorStrides(inferred));
}

void assign(const Tensor& target, const Tensor& source) {
  target.requireWritable();
  requireConvertible(source.dtype(), target.dtype());
  if (target.empty() && !source.empty()) {
    fail(ErrorCode::kShape,
         {"nothing of ", source.shape(), " would be written to the empty ", target.shape()});
  }
  // As in NumPy, the source may have more axes if the extra ones have size 1.
  const size_t extra = source.rank() - std::min(source.rank(), target.rank());
  broadcastTo(squeeze(source, allAxes(extra) & axesOfSizeOne(source)), target.shape());
  if (!target.mayOverlap(source)) return copyElements(target, source);
  const Tensor snapshot(source.dtype(), source.shape(), Storage::Kind::kScratch);
  copyElements(snapshot, source);
  copyElements(target, snapshot);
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

Tensor withOwnText(Tensor tensor) {
  return tensor.dtype() == DType::kString ? copyText(tensor) : std::move(tensor);
}

int64_t textBytes(const Tensor& tensor) {
  int64_t bytes = 0;
  // Stops growing once no heap could hold it, so that it cannot overflow.
  forEachText(tensor, [&](Text text) { bytes = std::min(bytes + text.length, int64_t{1} << 53); });
  return bytes;
}

}  // namespace ht
