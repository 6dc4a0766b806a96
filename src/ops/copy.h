#pragma once

#include <cstddef>

#include "ops/codec.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

// Copying and converting whole tensors.
namespace ht {

// Unchecked: `source` broadcasts to `target` and does not overlap it.
void copyElements(const Tensor& target, const Tensor& source, Rounding rounding = {});

// A new row-major tensor.
Tensor convert(const Tensor& source, DType dtype, Rounding rounding = {});

// The tensor itself if it already has the dtype.
Tensor convertIfNeeded(const Tensor& source, DType dtype);

Tensor contiguous(const Tensor& source);
Tensor reshape(const Tensor& source, const Dims& shape);

// Converts and broadcasts, and is right when the two overlap.
void assign(const Tensor& target, const Tensor& source);

// Rank 0, outside the accounts. Fails for an integer that the dtype cannot hold.
Tensor scalarTensor(const Scalar& scalar, DType dtype);
inline Tensor scalarTensor(double value, DType dtype) { return scalarTensor(Scalar{.value = value}, dtype); }

// Between a dense buffer and the row-major positions [start, start + count) of any view. Workers may call
// them.
void readRange(const Tensor& source, size_t start, size_t count, DType dtype, void* buffer);
void writeRange(const Tensor& target, size_t start, size_t count, DType dtype, const void* buffer);

// Copied string elements still point into their sources. This gives them text of their own, and passes any
// other dtype through.
Tensor withOwnText(Tensor tensor);

// The UTF-8 bytes of a string tensor's elements.
int64_t textBytes(const Tensor& tensor);

void requireConvertible(DType from, DType to);

}  // namespace ht
