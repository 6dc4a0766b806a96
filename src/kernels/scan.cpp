#include "kernels/scan.h"

#include <cmath>

#include "kernels/arithmetic.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

// One column at a time, so that its total stays in a register.
template <class Functor, class T, bool kCompensates = false>
void scan(void* block, size_t rows, size_t columns, void* totals, double* errors) {
#pragma clang loop unroll(disable)
  for (size_t column = 0; column < columns; ++column) {
    T total = static_cast<T*>(totals)[column];
    double error = errors[column];
    T* value = static_cast<T*>(block) + column;
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t row = 0; row < rows; ++row, value += columns) {
      const T before = total;
      total = Functor{}(before, *value);
      if constexpr (kCompensates) {
        // Each addition's rounding error is recovered exactly and kept apart (Knuth's two-sum).
        const T added = total - before;
        if (std::isfinite(total)) error += (before - (total - added)) + (*value - added);
        *value = total + error;
      } else {
        *value = total;
      }
    }
    static_cast<T*>(totals)[column] = total;
    errors[column] = error;
  }
}

template <class Functor, class Unsigned = uint64_t>
constexpr PerCompute<ScanKernel> kScans = {nullptr, scan<Functor, double>, nullptr, scan<Functor, int64_t>,
                                           scan<Functor, Unsigned>};

}  // namespace

// Sums and products wrap alike whatever their sign.
constexpr PerCompute<ScanKernel> kRunningSum = kScans<Add, int64_t>;
constexpr PerCompute<ScanKernel> kCompensatedSum = {nullptr, scan<Add, double, true>};
constexpr PerCompute<ScanKernel> kRunningProduct = kScans<Multiply, int64_t>;
constexpr PerCompute<ScanKernel> kRunningLargest = kScans<Maximum>;
constexpr PerCompute<ScanKernel> kRunningSmallest = kScans<Minimum>;

// Four values are summed among themselves first, so that the total waits for one addition in four.
void runningSum(const float* values, float* sums, size_t count, double& total) {
  using namespace simd;
  const auto withFirstAdded = [](F64 pair) { return pair + __builtin_shufflevector(F64{}, pair, 0, 2); };
  const auto second = [](F64 pair) { return __builtin_shufflevector(pair, pair, 1, 3); };
  F64 carried = splat(total);
  size_t i = 0;
#pragma clang loop unroll(disable)
  for (; i + 4 <= count; i += 4) {
    const F64 low = withFirstAdded(widenLow(load(values + i)));
    const F64 high = withFirstAdded(widenHigh(load(values + i))) + second(low);
    store(sums + i, narrowBoth(carried + low, carried + high));
    carried += second(high);
  }
  total = carried[0];
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; ++i) sums[i] = static_cast<float>(total += values[i]);
}

}  // namespace ht::kernels
