#include "kernels/pooling.h"

#include <algorithm>
#include <cmath>

#include "kernels/kernel.h"
#include "simd/readers.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

// The three rows that are being merged.
class Rows {
 public:
  explicit Rows(const MergePass& pass)
      : to(pass.to),
        steps_{pass.fromSteps[0], pass.fromSteps[1], pass.fromSteps[2], pass.toStep},
        a_(pass.from[0]),
        b_(pass.from[1]),
        c_(pass.from[2]) {}

  // Moving the pointers spares each load the addition of an index.
  void skip(ptrdiff_t inputs, ptrdiff_t results) {
    a_ += inputs;
    b_ += inputs;
    c_ += inputs;
    to += results;
    asm("" : "+r"(a_), "+r"(b_), "+r"(c_));
  }

  void advance() {
    a_ = offsetBy(a_, steps_[0]);
    b_ = offsetBy(b_, steps_[1]);
    c_ = offsetBy(c_, steps_[2]);
    to = offsetBy(to, steps_[3]);
  }

  // `trace` is NaN if an input is. Infinities may make it so too, which costs only time.
  struct Merged {
    F32 value;
    F32 trace;
  };

  template <Merge kMerge>
  [[nodiscard]] Merged at(ptrdiff_t column) const {
    const F32 a = load(a_ + column);
    const F32 b = load(b_ + column);
    const F32 c = load(c_ + column);
    if constexpr (kMerge == Merge::kSum) return {a + b + c, F32{}};
    if constexpr (kMerge == Merge::kQuickLargest) return {quickMax(quickMax(a, b), c), madd(a, b, c)};
    return {__builtin_elementwise_maximum(__builtin_elementwise_maximum(a, b), c), F32{}};
  }

  float* to;

 private:
  size_t steps_[4];
  const float* a_;
  const float* b_;
  const float* c_;
};

bool anyNaN(F32 values) { return any(values != values); }  // NOLINT(misc-redundant-expression)

template <Merge kMerge, size_t kStride>
[[gnu::noinline]] bool mergeAs(const MergePass& pass) {
  Rows rows(pass);
  const size_t last = pass.columns - 4;
  F32 watch{};
  const auto resultAt = [&](size_t i) -> Rows::Merged {
    if constexpr (kStride == 1) return rows.at<kMerge>(i);
    return {splitEvenOdd({rows.at<kMerge>(2 * i).value, rows.at<kMerge>((2 * i) + 4).value}).first, F32{}};
  };
  for (size_t left = pass.rows; left > 0; --left, rows.advance()) {
    // The last vector may overlap the one before it, so it is read before that is written.
    const auto [end, endTrace] = resultAt(last);
    watch += endTrace;
    size_t i = 0;
#pragma clang loop unroll(disable)
    for (; i + 4 < last; i += 8) {
      const auto [first, firstTrace] = resultAt(i);
      const auto [second, secondTrace] = resultAt(i + 4);
      storeEight(rows.to + i, {first, second});
      watch += firstTrace + secondTrace;
    }
    if (i < last) {
      const auto [odd, oddTrace] = resultAt(i);
      store(rows.to + i, odd);
      watch += oddTrace;
    }
    store(rows.to + last, end);
  }
  return kMerge == Merge::kQuickLargest && kStride == 1 && anyNaN(watch);
}

template <bool kIsWide>
[[gnu::noinline]] bool halve(const MergePass& pass, const Halving halving) {
  Rows rows(pass);
  const size_t pairs = std::min(pass.columns, halving.inputs / 2);
  const auto overlap = static_cast<ptrdiff_t>(4 - (pairs % 4));
  const bool overhangs = pairs < pass.columns;
  F32 watch{};
  const auto largestAt = [&](ptrdiff_t column) {
    const auto [value, trace] = rows.at<Merge::kQuickLargest>(column);
    watch += trace;
    return value;
  };
  // The last lane of `before` is the column before the vector's first.
  F32 before{};
  const auto mergeNext = [&](Rows& next) {
    const auto [low, lowTrace] = next.at<Merge::kQuickLargest>(0);
    const auto [high, highTrace] = next.at<Merge::kQuickLargest>(4);
    watch = madd(lowTrace, highTrace, watch);
    auto [even, odd] = splitEvenOdd({low, high});
    settle(odd);
    if (kIsWide) even = quickMax(even, __builtin_shufflevector(before, odd, 3, 4, 5, 6));
    store(next.to, quickMax(even, odd));
    before = odd;
    next.skip(8, 4);
  };
  for (size_t left = pass.rows; left > 0; --left, rows.advance()) {
    if (kIsWide) before = splat(halving.hasMinusOne ? largestAt(-1)[0] : -INFINITY);
    Rows next = rows;
    const float* end = rows.to + (pairs / 4 * 4);
#pragma clang loop unroll(disable)
    do mergeNext(next);
    while (next.to != end);
    if (overlap < 4) {
      next.skip(-2 * overlap, -overlap);
      if (kIsWide) before = splat(next.at<Merge::kQuickLargest>(-1).value[0]);
      mergeNext(next);
    }
    if (overhangs)
      rows.to[pairs] = quickMax(largestAt(halving.inputs - 4), kIsWide ? before : splat(-INFINITY))[3];
  }
  return anyNaN(watch);
}

template <size_t kStride>
bool mergeWithStride(const MergePass& pass, Merge merge) {
  if (merge == Merge::kSum) return mergeAs<Merge::kSum, kStride>(pass);
  if (merge == Merge::kLargest) return mergeAs<Merge::kLargest, kStride>(pass);
  return mergeAs<Merge::kQuickLargest, kStride>(pass);
}

}  // namespace

bool mergeRows(const MergePass& pass, Merge merge) { return mergeWithStride<1>(pass, merge); }
void mergeEveryOther(const MergePass& pass, Merge merge) { mergeWithStride<2>(pass, merge); }

bool halveByLargest(const MergePass& pass, const Halving& halving) {
  return (halving.isWide ? halve<true> : halve<false>)(pass, halving);
}

}  // namespace ht::kernels
