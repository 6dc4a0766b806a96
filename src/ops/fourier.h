#pragma once

#include <cstdint>
#include <optional>

#include "drivers/fourier.h"
#include "tensor/tensor.h"

// A complex number is a last axis of 2. Results are float64 for float64, and otherwise float32.
namespace ht {

// As NumPy's. `axis` does not count the parts of a complex number.
Tensor fourier(const Tensor& x, Fourier kind, std::optional<int64_t> length, int64_t axis);

// As PyTorch's, along the last axis. The window may be null.
Tensor stft(const Tensor& x, int64_t size, std::optional<int64_t> hop, const Tensor* window, bool centred);

// The periodic one.
Tensor hannWindow(DType dtype, uint64_t size);

}  // namespace ht
