#pragma once

#include <cstddef>

#include "drivers/codec.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

// Moves elements between any two layouts and dtypes.
namespace ht {

// Unchecked: `source` broadcasts to `target` and does not overlap it.
void copyElements(const Tensor& target, const Tensor& source, Rounding rounding = {});

// A row-major copy, outside the accounts.
Tensor scratchCopy(const Tensor& source);

// Rank 0, outside the accounts. Fails for an integer that the dtype cannot hold.
Tensor scalarTensor(const Scalar& scalar, DType dtype);
inline Tensor scalarTensor(double value, DType dtype) { return scalarTensor(Scalar{.value = value}, dtype); }

// Between a dense buffer and the row-major positions [start, start + count) of any view. Workers may call
// them.
void readRange(const Tensor& source, size_t start, size_t count, DType dtype, void* buffer);
void writeRange(const Tensor& target, size_t start, size_t count, DType dtype, const void* buffer);

}  // namespace ht
