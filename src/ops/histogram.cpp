#include "ops/histogram.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/difference.h"
#include "drivers/matrix.h"
#include "ops/create.h"
#include "ops/reduce.h"

namespace ht {
namespace {

// Calls visit(the float64 at or below the value, the one at or above). They differ only for large 64-bit
// integers.
template <class Visit>
void forEachFinite(const Tensor& x, const Visit& visit) {
  const bool rounds = !holds(DType::kFloat64, x.dtype());
  Block stored;
  Block values;
  Block residues;
  forEachPiece(x.size(), kBlockSize, [&](size_t start, size_t count) {
    readRange(x, start, count, DType::kFloat64, &values);
    if (rounds) {
      readRange(x, start, count, x.dtype(), &stored);
      stageDifferences(Matrix::dense(&stored, x.dtype(), count),
                       Matrix::dense(&values, DType::kFloat64, count), 1, count, residues.as<double>());
    }
    for (size_t i = 0; i < count; ++i) {
      const double value = values.as<double>()[i];
      const double residue = rounds ? residues.as<double>()[i] : 0;
      if (!std::isfinite(value)) continue;
      visit(residue < 0 ? std::nextafter(value, -INFINITY) : value,
            residue > 0 ? std::nextafter(value, INFINITY) : value);
    }
  });
}

Interval finiteRange(const Tensor& x) {
  Interval range{.low = INFINITY, .high = -INFINITY};
  forEachFinite(x, [&](double below, double above) {
    range = {std::min(range.low, below), std::max(range.high, above)};
  });
  return range.low <= range.high ? range : Interval{.low = 0, .high = 1};
}

}  // namespace

Histogram histogram(const Tensor& x, int64_t bins, std::optional<Interval> range) {
  x.requireNumeric();
  requireIndexable(x.size(), x);
  if (bins < 1) fail(ErrorCode::kArgument, {"needs at least one bin, got ", bins});
  if (range && range->low > range->high) fail(ErrorCode::kArgument, {"range must be [low, high]"});
  auto [low, high] = range ? *range : finiteRange(x);
  if (low == high) {
    low -= 0.5;
    high += 0.5;
  }

  Histogram result{.counts = zeros(DType::kInt32, {bins}),
                   .edges = linspace(DType::kFloat64, low, high, bins + 1)};
  const double* edges = result.edges.data<double>();
  const auto last = static_cast<size_t>(bins - 1);
  const double binsPerUnit = static_cast<double>(bins) / (high - low);
  forEachFinite(x, [&](double value, double above) {
    if (value < low || above > high) return;
    const double guess = (value - low) * binsPerUnit;
    size_t bin = guess < last ? static_cast<size_t>(guess) : last;
    // The edges decide, where rounding has put the guess on the wrong side of one.
    if (value < edges[bin] || (bin < last && value >= edges[bin + 1])) {
      bin = std::upper_bound(edges + 1, edges + last + 1, value) - (edges + 1);
    }
    ++result.counts.data<int32_t>()[bin];
  });
  return result;
}

}  // namespace ht
