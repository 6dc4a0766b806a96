#pragma once

#include <cstddef>

#include "base/function_ref.h"
#include "kernels/blocks/codec.h"
#include "tensor/dtype.h"
#include "tensor/quantized.h"

// The layout of a QuantizedTensor. In a format with integer kernels, each four rows are woven together, and
// up to three last rows lie as in a file. In the others, all do. Positions are row-major and unchecked.
namespace ht {

const kernels::BlockCodec& codecOf(BlockFormat format);

// To and from a file's layout. Workers may call these, and decodeRange.
void writeBlocks(const QuantizedTensor& target, size_t first, size_t count, const std::byte* blocks);
void readBlocks(const QuantizedTensor& source, size_t first, size_t count, std::byte* blocks);

// Any run of values, as dense elements of `dtype`.
void decodeRange(const QuantizedTensor& source, size_t start, size_t count, DType dtype, void* buffer);

// Quantises `count` blocks on all threads. read(start, length, values) gives their values, counted from the
// first of them. Fails for values that the format cannot hold.
void encodeBlocks(const QuantizedTensor& target, size_t first, size_t count,
                  FunctionRef<void(size_t, size_t, float*)> read);

}  // namespace ht
