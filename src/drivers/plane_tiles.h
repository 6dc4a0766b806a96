#pragma once

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "drivers/matrix.h"
#include "tensor/tensor.h"

// For windows that read one channel each. Tensors are [images, channels, height, width], and not empty.
namespace ht {

// The same part of several channels of one image, which can share all that follows from its place.
struct PlaneTile {
  size_t image = 0;
  size_t channel = 0;
  size_t row = 0;
  size_t column = 0;
  size_t channels = 0;
  size_t rows = 0;
  size_t columns = 0;
};

// Covers `out` with tiles of at most the sizes of `largest`, and calls body(tile, scratch) in parallel.
void forEachPlaneTile(const Tensor& out, const PlaneTile& largest, size_t scratchValues, double nanoseconds,
                      FunctionRef<void(const PlaneTile&, float*)> body);

inline Matrix floats(float* data, size_t columns) { return Matrix::dense(data, DType::kFloat32, columns); }

inline Matrix planeOf(const Tensor& tensor, size_t image, size_t channel) {
  return {offsetBy(tensor.data(), (image * tensor.step(0)) + (channel * tensor.step(1))), tensor.dtype(),
          tensor.step(2), tensor.step(3)};
}

// Of some positions from `first` on and `step` apart, those within [0, length).
struct Overlap {
  size_t skipped = 0;
  size_t count = 0;
  size_t start = 0;

  Overlap() = default;
  Overlap(int64_t first, int64_t step, int64_t positions, int64_t length);
};

}  // namespace ht
