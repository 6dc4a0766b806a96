// Elements on their way between a tensor and JavaScript, or another tensor.

#include <cstring>
#include <span>

#include "base/error.h"
#include "bindings.h"
#include "drivers/copy.h"
#include "ops/convert.h"
#include "tensor/views.h"

namespace ht::bindings {
namespace {

// These come from the library's own JavaScript, but users' getters can sway its arithmetic.
void checkRange(const Tensor& x, double start, double count, DType staged) {
  const bool fits =
      start >= 0 && count >= 0 && start + count <= x.size() && count * byteSize(staged) <= kStagingBytes;
  if (!fits)
    fail(ErrorCode::kIndex, {integer(count), " elements from ", integer(start), " are outside ", x.shape()});
  if (staged != x.dtype()) x.requireNumeric();
  requireConvertible(staged, x.dtype());
}

void requireContiguous(const Tensor& x) {
  if (x.isContiguous()) return;
  fail(ErrorCode::kShape,
       {x.shape(), " with strides ", x.strides(), " is not contiguous; call contiguous() first"});
}

}  // namespace

void bindTransfer(const TensorClass& tensor) {
  method(tensor, "address", [](const Tensor& x) {
    requireContiguous(x);
    return addressOf(x.empty() ? nullptr : x.data());
  });
  method(tensor, "expose", [](const Tensor& x) {
    x.requireWritable();
    requireContiguous(x);
    x.storage()->expose();
  });
  method(tensor, "requireWritable", [](const Tensor& x) { x.requireWritable(); });

  method(tensor, "stage", [](const Tensor& x, double start, double count, int dtype) {
    checkRange(x, start, count, dtypeOf(dtype));
    readRange(x, start, count, dtypeOf(dtype), staging);
  });
  method(tensor, "unstage",
         [](const Tensor& x, double start, double count, int code, int offset, bool swap, bool asNumbers) {
           const DType dtype = dtypeOf(code);
           const auto elements = static_cast<size_t>(count);
           x.requireWritable();
           checkRange(x, start, count, dtype);
           std::byte* source = staging + offset;
           if (offset % byteSize(dtype) != 0)
             source = static_cast<std::byte*>(std::memmove(staging, source, elements * byteSize(dtype)));
           if (swap) reverseBytes(source, elements, dtype);
           if (asNumbers && isInteger(x.dtype())) {
             for (const double value : std::span(reinterpret_cast<double*>(source), elements))
               Scalar{.value = value}.requireFits(x.dtype());
           }
           writeRange(x, start, elements, dtype, source);
         });

  // A position counts in row-major order.
  method(tensor, "positionOf",
         [](const Tensor& x) { return static_cast<double>(rowMajorPosition(list(), x.shape())); });
  method(tensor, "setAt", [](const Tensor& x, double position) {
    x.requireWritable();
    checkRange(x, position, 1, x.dtype());
    writeRange(x, position, 1, x.dtype(), scalarTensor(scalar(), x.dtype()).data());
  });

  method(tensor, "fill", [](const Tensor& x) {
    x.requireWritable();
    copyElements(x, scalarTensor(scalar(), x.dtype()));
  });
  method(tensor, "assign", [](const Tensor& x, const Tensor& source) { assign(x, source); });
  method(tensor, "convert", [](const Tensor& x, int dtype, bool saturate, bool truncate) {
    return convert(x, dtypeOf(dtype), {.saturate = saturate, .truncate = truncate});
  });
}

}  // namespace ht::bindings
