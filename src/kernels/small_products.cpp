#include "kernels/small_products.h"

#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

// A depth of 0 stands for any. With a known one, the right factor stays in registers.
template <class T, size_t kDepth>
void multiplyAs(const SmallProducts products) {
  const size_t depth = kDepth != 0 ? kDepth : products.depth;
  const size_t columns = products.columns;
  // From the right, so that what spills into the next row is overwritten.
  for (size_t vector = (columns + kLanes<T> - 1) / kLanes<T>; vector-- > 0;) {
    const T* __restrict left = static_cast<const T*>(products.left);
    const T* __restrict right = static_cast<const T*>(products.right) + (vector * kLanes<T>);
    T* __restrict out = static_cast<T*>(products.out) + (vector * kLanes<T>);
    const Vec<T> bias = load(static_cast<const T*>(products.bias) + (vector * kLanes<T>));
#pragma clang loop unroll(disable)
    for (size_t product = 0; product < products.count; ++product, right += depth * columns) {
      Vec<T> held[kDepth + 1];
#pragma unroll
      for (size_t k = 0; k != kDepth; ++k) held[k] = load(right + (k * columns));
#pragma clang loop unroll(disable)
      for (size_t row = 0; row < products.rows; ++row, left += depth, out += columns) {
        Vec<T> sum = bias;
#pragma unroll
        for (size_t k = 0; k != kDepth; ++k) sum = madd(splat(left[k]), held[k], sum);
#pragma clang loop unroll(disable)
        for (size_t k = kDepth; k < depth; ++k) sum = madd(splat(left[k]), load(right + (k * columns)), sum);
        store(out, sum);
      }
    }
  }
}

}  // namespace

void multiplySmall(const SmallProducts& products, Compute compute) {
  static constexpr void (*kByDepth[])(SmallProducts) = {multiplyAs<double, 0>, multiplyAs<float, 0>,
                                                        multiplyAs<float, 2>, multiplyAs<float, 3>,
                                                        multiplyAs<float, 4>};
  kByDepth[compute == Compute::kFloat64 ? 0 : (products.depth <= 4 ? products.depth : 1)](products);
}

}  // namespace ht::kernels
