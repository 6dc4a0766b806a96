#include "ops/convert.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/function_ref.h"
#include "drivers/copy.h"
#include "drivers/matrix.h"
#include "tensor/views.h"

namespace ht {
namespace {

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

Tensor flatten(const Tensor& source, int64_t start, int64_t end) {
  // As in PyTorch, rank 0 counts as one axis.
  Dims shape = source.rank() > 0 ? source.shape() : Dims{1};
  const size_t first = resolveAxis(start, shape);
  const size_t last = resolveAxis(end, shape);
  if (first > last) fail(ErrorCode::kArgument, {"axis ", start, " of ", shape, " comes after axis ", end});
  for (size_t merged = first; merged < last; ++merged) {
    shape[first] *= shape[first + 1];
    shape.erase(first + 1);
  }
  return reshape(source, shape);
}

Tensor broadcastSource(const Tensor& source, const Dims& shape) {
  const size_t extra = source.rank() - std::min(source.rank(), shape.size());
  return broadcastTo(squeeze(source, allAxes(extra) & axesOfSizeOne(source)), shape);
}

void assign(const Tensor& target, const Tensor& source) {
  target.requireWritable();
  requireConvertible(source.dtype(), target.dtype());
  if (target.empty() && !source.empty()) {
    fail(ErrorCode::kShape,
         {"nothing of ", source.shape(), " would be written to the empty ", target.shape()});
  }
  broadcastSource(source, target.shape());
  copyElements(target, target.mayOverlap(source) ? scratchCopy(source) : source);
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
