// Quantised tensors, and blocks on their way between one and JavaScript, through the transfer buffer.

#include <cstdint>
#include <cstring>

#include "base/error.h"
#include "drivers/blocks.h"
#include "drivers/copy.h"
#include "drivers/matrix.h"
#include "ops/matmul.h"
#include "ops/quantize.h"
#include "registry.h"

namespace ht::bindings {
namespace {

// As for elements, users' getters can sway the arithmetic of the JavaScript that calls these.
void checkRange(int64_t first, int64_t count, int64_t available, int64_t bytesEach) {
  const bool fits =
      first >= 0 && count >= 0 && first + count <= available && count <= kTransferBytes / bytesEach;
  if (!fits)
    fail(ErrorCode::kIndex, {count, " items from ", first, " are outside the ", available, " there are"});
}

std::byte* bufferAt(uint64_t offset) { return transferBuffer + (offset % 16); }

void copyBlocksIn(const QuantizedTensor& q, int64_t first, int64_t count, uint64_t offset) {
  checkRange(first, count, q.blockCount(), facts(q.format()).bytes);
  writeBlocks(q, first, count, bufferAt(offset));
}

void copyBlocksOut(const QuantizedTensor& q, int64_t first, int64_t count, uint64_t offset) {
  checkRange(first, count, q.blockCount(), facts(q.format()).bytes);
  readBlocks(q, first, count, bufferAt(offset));
}

// The buffer holds the blocks' values, as elements of `dtype`.
void quantizeIn(const QuantizedTensor& q, int64_t first, int64_t count, uint64_t offset, DType dtype,
                bool bigEndian) {
  requireNumeric(dtype);
  requireEncodable(q.format());
  const size_t blockValues = facts(q.format()).values;
  checkRange(first, count, q.blockCount(), blockValues * byteSize(dtype));
  if (offset != 0) std::memmove(transferBuffer, bufferAt(offset), count * blockValues * byteSize(dtype));
  if (bigEndian) reverseBytes(transferBuffer, count * blockValues, dtype);
  encodeBlocks(q, first, count, [&](size_t start, size_t length, float* values) {
    convertRun(dtype, transferBuffer + (start * byteSize(dtype)), DType::kFloat32, values, length);
  });
}

// The buffer holds `count` blocks, whose values go to the row-major positions from `start` on.
void decodeIn(const Tensor& x, int64_t start, int64_t count, uint64_t offset, BlockFormat format) {
  x.requireNumeric();
  x.requireWritable();
  const size_t blockValues = facts(format).values;
  const size_t blockBytes = facts(format).bytes;
  checkRange(0, count, start < 0 ? -1 : (int64_t{x.size()} - start) / blockValues, blockBytes);
  Block values;
  forEachPiece(count, kBlockSize / blockValues, [&](size_t first, size_t blocks) {
    codecOf(format).decode(bufferAt(offset) + (first * blockBytes), blocks, values.as<float>());
    writeRange(x, start + (first * blockValues), blocks * blockValues, DType::kFloat32, &values);
  });
}

}  // namespace

void bindQuantized() {
  function("allocateQuantized", {"the format", "the shape"},
           [](BlockFormat format, const Dims& shape) { return QuantizedTensor(format, shape); });
  method("shareQuantized", {}, [](const QuantizedTensor& q) { return q; });
  method<copyBlocksIn>("copyBlocksIn", {"first", "count", "offset"});
  method<copyBlocksOut>("copyBlocksOut", {"first", "count", "offset"});
  method<quantizeIn>("quantizeIn", {"first", "count", "offset", "dtype", "bigEndian"});
  method<decodeIn>("decodeIn", {"start", "count", "offset", "the format"});

  method<quantize>("quantize", {"the format"});
  method<dequantize>("dequantize", {"dtype"});
  method("takeDecoded", {"the indices", "the axis"},
         [](const QuantizedTensor& q, const Tensor& indices, int64_t axis) {
           return takeDecoded(q, indices, resolveAxis(axis, q.shape()));
         });
  method<linearQuantized>("linearQuantized", {"the weight", "the bias"});
}

}  // namespace ht::bindings
