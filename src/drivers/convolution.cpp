#include "drivers/convolution.h"

#include <optional>

#include "drivers/batched_product.h"
#include "drivers/copy.h"
#include "drivers/depthwise.h"
#include "drivers/patch_rows.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Up to here, packing a patch costs more than the few results that it would serve.
constexpr size_t kMostDepthwiseRepeats = 4;

// Up to here, the patches are the left factor, whose tiles fit any count; panels would be part empty.
constexpr size_t kMostLeftPatches = 64;

// One row for each channel of the result. Weights in another order are copied, in their own dtype.
Tensor asRows(const Tensor& weight) {
  const Dims shape{weight.shape()[0], static_cast<int64_t>(weight.size()) / weight.shape()[0]};
  if (std::optional<Tensor> rows = reshapeInPlace(weight, shape)) return *rows;
  return scratchCopy(weight).view(shape, rowMajorStrides(shape));
}

// [images, channels, pixels], if each patch is just its own pixel and the planes allow it.
std::optional<Tensor> pixelsOf(const Tensor& x, const Tensor& out, const kernels::Window& window) {
  const auto isStill = [&](const kernels::Slide& slide, size_t axis) {
    return slide.size == 1 && slide.stride == 1 && slide.before == 0 && x.shape()[axis] == out.shape()[axis];
  };
  if (!isStill(window.down, 2) || !isStill(window.across, 3)) return std::nullopt;
  return reshapeInPlace(x, {x.shape()[0], x.shape()[1], x.shape()[2] * x.shape()[3]});
}

}  // namespace

// Each group of each image is the product of its weights and its patches. That gives channels first, as they
// came, so no layer pays for a change of layout.
void convolve(const Convolution& convolution, DType compute) {
  const auto& [x, weight, bias, out, window] = convolution;
  const size_t inputs = weight.shape()[1];
  const size_t groups = x.shape()[1] / inputs;
  const size_t outputs = out.shape()[1] / groups;
  const Tensor rows = asRows(weight);
  const Matrix weights = Matrix::of(rows);
  const Matrix biases = bias != nullptr ? Matrix::of(*bias).transposed() : Matrix{};
  if (compute == DType::kFloat32 && inputs == 1 && outputs <= kMostDepthwiseRepeats &&
      suitsDepthwise(window, out)) {
    return convolveDepthwise(out, x, window, weights, biases);
  }

  const size_t patches = out.shape()[2] * out.shape()[3];
  const size_t depth = rows.shape()[1];
  const std::optional<Tensor> pixels = pixelsOf(x, out, window);
  const bool patchesAreLeft = patches <= kMostLeftPatches;
  const auto withProduct = [&](size_t index, ProductUse use) {
    const size_t group = index % groups;
    std::byte* first = offsetBy(x.data(), (index / groups * x.step(0)) + (group * inputs * x.step(1)));
    const MatrixRows plain({first, x.dtype(), pixels ? pixels->step(2) : 0, x.step(1)});
    const PatchRows gathered({.plane = {first, x.step(2), x.step(3)},
                              .planeStep = x.step(1),
                              .elementBytes = byteSize(x.dtype()),
                              .height = static_cast<size_t>(x.shape()[2]),
                              .width = static_cast<size_t>(x.shape()[3]),
                              .resultWidth = static_cast<size_t>(out.shape()[3]),
                              .window = window},
                             x.dtype());
    const RowSource& image = pixels ? static_cast<const RowSource&>(plain) : gathered;
    const MatrixRows filters(weights.at(group * outputs, 0));
    const Matrix results = Matrix::dense(out.data(), out.dtype(), patches).at(index * outputs, 0);
    const Matrix starts = biases.at(group * outputs, 0);
    if (patchesAreLeft)
      return use(
          {image, filters, results.transposed(), starts.transposed(), compute, patches, outputs, depth});
    use({filters, image, results, starts, compute, outputs, patches, depth});
  };
  withProduct(0, [&](const Product& first) {
    const Method method = patchesAreLeft ? methodFor(first) : Method::kPacked;
    multiplyEach(first, method, x.shape()[0] * groups, withProduct);
  });
}

}  // namespace ht
