#include "ops/quantize.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/error.h"
#include "drivers/blocks.h"
#include "drivers/copy.h"
#include "drivers/map.h"
#include "ops/gather.h"

namespace ht {

void requireEncodable(BlockFormat format) {
  if (facts(format).largest > 0) return;
  fail(ErrorCode::kArgument, {facts(format).name, " can be read, but not made"});
}

QuantizedTensor quantize(const Tensor& x, BlockFormat format) {
  x.requireNumeric();
  requireEncodable(format);
  QuantizedTensor out(format, x.shape());
  encodeBlocks(out, 0, out.blockCount(), [&](size_t start, size_t count, float* values) {
    readRange(x, start, count, DType::kFloat32, values);
  });
  return out;
}

Tensor dequantize(const QuantizedTensor& q, DType dtype) {
  requireNumeric(dtype);
  Tensor out(dtype, q.shape());
  parallelPieces(q.size(), 16 * kBlockSize, kCheap, [&](size_t start, size_t count) {
    decodeRange(q, start, count, dtype, offsetBy(out.data(), start * byteSize(dtype)));
  });
  return out;
}

Tensor takeDecoded(const QuantizedTensor& q, const Tensor& indices, size_t axis) {
  const Tensor positions = resolvePositions(indices, q.shape(), axis);
  Dims shape = q.shape();
  shape.erase(axis);
  for (size_t i = 0; i < positions.rank(); ++i) shape.insert(axis + i, positions.shape()[i]);
  Tensor out(DType::kFloat32, std::move(shape));
  if (out.empty()) return out;
  // Each index picks a slice, which is one run of values, from each position on the axes before.
  const auto slice = static_cast<size_t>(elementCount(DimsView(q.shape()).subspan(axis + 1)));
  const auto length = static_cast<size_t>(q.shape()[axis]);
  const size_t together = std::max<size_t>(1, 16 * kBlockSize / slice);
  parallelPieces(out.size() / slice, together, kCheap * slice, [&](size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i) {
      const size_t picked =
          (i / positions.size() * length) + positions.data<uint32_t>()[i % positions.size()];
      decodeRange(q, picked * slice, slice, DType::kFloat32, offsetBy(out.data(), i * slice * sizeof(float)));
    }
  });
  return out;
}

}  // namespace ht
