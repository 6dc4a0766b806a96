// Elements on their way between a tensor and JavaScript, or another tensor.

#include <cstring>
#include <span>

#include "base/error.h"
#include "drivers/copy.h"
#include "ops/convert.h"
#include "registry.h"
#include "tensor/snapshot.h"

namespace ht::bindings {
namespace {

// These come from the library's own JavaScript, but users' getters can sway its arithmetic.
void checkRange(const Tensor& x, int64_t start, int64_t count, DType transferred) {
  const bool fits = start >= 0 && count >= 0 && start + count <= x.size() &&
                    count * byteSize(transferred) <= kTransferBytes;
  if (!fits) fail(ErrorCode::kIndex, {count, " elements from ", start, " are outside ", x.shape()});
  if (transferred != x.dtype()) x.requireNumeric();
  requireConvertible(transferred, x.dtype());
}

// Converts the elements from a row-major position on, and gives the address at which they then lie.
double copyOut(const Tensor& x, int64_t start, int64_t count, DType dtype) {
  checkRange(x, start, count, dtype);
  readRange(x, start, count, dtype, transferBuffer);
  return addressOf(transferBuffer);
}

// The other way, from an address in the transfer buffer. As numbers, integers that do not fit are refused.
void copyIn(const Tensor& x, int64_t start, int64_t count, DType dtype, uint64_t address, bool bigEndian,
            bool asNumbers) {
  x.requireWritable();
  checkRange(x, start, count, dtype);
  auto* source = reinterpret_cast<std::byte*>(address);
  if (address % byteSize(dtype) != 0)
    source = static_cast<std::byte*>(std::memmove(transferBuffer, source, count * byteSize(dtype)));
  if (bigEndian) reverseBytes(source, count, dtype);
  if (asNumbers && isInteger(x.dtype())) {
    for (const double value : std::span(reinterpret_cast<double*>(source), count))
      Scalar{.value = value}.requireFits(x.dtype());
  }
  writeRange(x, start, count, dtype, source);
}

}  // namespace

void bindTransfer() {
  method("address", {}, [](const Tensor& x) {
    x.requireContiguous();
    return addressOf(x.empty() ? nullptr : x.data());
  });
  method("expose", {}, [](const Tensor& x) {
    x.requireWritable();
    x.requireContiguous();
    x.storage()->expose();
  });
  method("requireWritable", {}, [](const Tensor& x) { x.requireWritable(); });

  // JavaScript knows a snapshot by its address, which users never see.
  method("takeSnapshot", {}, [](const Tensor& x) { return addressOf(new Snapshot(x)); });
  function("snapshotValues", {"address"},
           [](uint64_t address) { return reinterpret_cast<Snapshot*>(address)->values(); });
  function("dropSnapshot", {"address"},
           [](uint64_t address) { delete reinterpret_cast<Snapshot*>(address); });

  function("transferAddress", {}, [] { return addressOf(transferBuffer); });
  method<copyOut>("copyOut", {"start", "count", "dtype"});
  method<copyIn>("copyIn", {"start", "count", "dtype", "address", "bigEndian", "asNumbers"});

  // A position counts in row-major order.
  method("positionOf", {"the coordinates"},
         [](const Tensor& x, const Dims& coordinates) { return rowMajorPosition(coordinates, x.shape()); });
  method("setAt", {"position", "the value"}, [](const Tensor& x, int64_t position, Scalar value) {
    x.requireWritable();
    checkRange(x, position, 1, x.dtype());
    writeRange(x, position, 1, x.dtype(), scalarTensor(value, x.dtype()).data());
  });

  method("fill", {"the value"}, [](const Tensor& x, Scalar value) {
    x.requireWritable();
    copyElements(x, scalarTensor(value, x.dtype()));
  });
  method("clone", {}, [](const Tensor& x) { return convert(x, x.dtype()); });
  method<assign>("assign", {"the source"});
  method("convert", {"dtype", "saturate", "truncate"},
         [](const Tensor& x, DType dtype, bool saturate, bool truncate) {
           return convert(x, dtype, {.saturate = saturate, .truncate = truncate});
         });
}

}  // namespace ht::bindings
