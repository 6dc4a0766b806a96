#include "kernels/rotation.h"

#include <type_traits>

#include "simd/readers.h"

namespace ht::kernels {

using namespace simd;

template <class T>
void rotatePairs(const T* from, T* to, const T* cos, const T* sin, size_t count, size_t apart) {
  const size_t step = apart == 1 ? 2 : 1;
  const size_t nextVector = apart == 1 ? 4 : apart;
  size_t i = 0;
  if constexpr (std::is_same_v<T, float>) {
    for (; i + 4 <= count; i += 4) {
      Eight pairs{.first = load(from + (i * step)), .second = load(from + (i * step) + nextVector)};
      if (apart == 1) pairs = splitEvenOdd(pairs);
      const auto [a, b] = pairs;
      const F32 c = load(cos + i);
      const F32 s = load(sin + i);
      pairs = {.first = (a * c) - (b * s), .second = (b * c) + (a * s)};
      if (apart == 1) pairs = mergeEvenOdd(pairs);
      store(to + (i * step), pairs.first);
      store(to + (i * step) + nextVector, pairs.second);
    }
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (; i < count; ++i) {
    const T a = from[i * step];
    const T b = from[(i * step) + apart];
    to[i * step] = (a * cos[i]) - (b * sin[i]);
    to[(i * step) + apart] = (b * cos[i]) + (a * sin[i]);
  }
}

template void rotatePairs(const float*, float*, const float*, const float*, size_t, size_t);
template void rotatePairs(const double*, double*, const double*, const double*, size_t, size_t);

}  // namespace ht::kernels
