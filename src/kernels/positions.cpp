#include "kernels/positions.h"

#include <cmath>

#include "simd/vec.h"

namespace ht::kernels {
namespace {

template <class T>
void searchStep(const void* probes, const void* queries, size_t count, uint32_t distance, bool pastEquals,
                uint32_t* positions) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    const T probe = static_cast<const T*>(probes)[i];
    const T query = static_cast<const T*>(queries)[i];
    // NaN, which alone differs from itself, sorts last.
    const auto precedes = [](T a, T b) { return (a == a) & !(a >= b); };  // NOLINT(misc-redundant-expression)
    positions[i] += distance * (pastEquals ? !precedes(query, probe) : precedes(probe, query));
  }
}

template <class T>
size_t find(const void* values, size_t count, const void* wanted) {
  using namespace simd;
  const T* x = static_cast<const T*>(values);
  const T target = *static_cast<const T*>(wanted);
  size_t i = 0;
#pragma clang loop unroll(disable)
  for (; !std::isnan(target) && i + (4 * kLanes<T>) <= count; i += 4 * kLanes<T>) {
    const auto inVector = [&](size_t v) { return load(x + i + (v * kLanes<T>)) == splat(target); };
    if (any(inVector(0) | inVector(1) | inVector(2) | inVector(3))) break;
  }
#pragma clang loop unroll(disable)
  while (i < count && x[i] != target && !std::isnan(x[i])) ++i;
  return i;
}

}  // namespace

size_t resolveIndices(const int64_t* indices, size_t count, int64_t length, bool fromEitherEnd,
                      uint32_t* positions) {
  const int64_t wrap = fromEitherEnd ? length : 0;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    const int64_t position = indices[i] + ((indices[i] >> 63) & wrap);
    if (static_cast<uint64_t>(position) >= static_cast<uint64_t>(length)) return i;
    positions[i] = position;
  }
  return count;
}

void unravel(const uint16_t* offsets, size_t count, size_t start, const uint32_t* sizes, size_t rank,
             uint32_t* coordinates) {
  // Dividing is needed only at each new row.
  for (size_t i = 0; i < count;) {
    const size_t first = i;
    size_t row = (start + offsets[i]) / sizes[rank - 1];
    const size_t shift = start - (row * sizes[rank - 1]);
    const size_t width = sizes[rank - 1];
#pragma clang loop unroll(disable)
    for (; i < count && offsets[i] + shift < width; ++i)
      coordinates[(i * rank) + rank - 1] = offsets[i] + shift;
#pragma clang loop unroll(disable)
    for (size_t axis = rank - 1; axis-- > 0; row /= sizes[axis]) {
      const uint32_t coordinate = row % sizes[axis];
#pragma clang loop vectorize(disable) unroll(disable)
      for (size_t j = first; j < i; ++j) coordinates[(j * rank) + axis] = coordinate;
    }
  }
}

constexpr PerCompute<SearchStep> kSearchStep = {nullptr, searchStep<double>, nullptr, searchStep<int64_t>,
                                                searchStep<uint64_t>};

constexpr PerCompute<FindKernel> kFind = {find<float>, find<double>, find<int32_t>, find<int64_t>,
                                          find<int64_t>};

}  // namespace ht::kernels
