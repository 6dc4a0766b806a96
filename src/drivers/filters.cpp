#include "drivers/filters.h"

#include <algorithm>
#include <cmath>

#include "base/sizes.h"
#include "drivers/copy.h"

namespace ht {
namespace {

// The weight at a distance. The cubic is Keys', whose slope at 1 PyTorch takes from Pillow if it antialiases,
// and from OpenCV if not.
double weightAt(double distance, const ResizeOptions& options) {
  const double x = std::abs(distance);
  if (options.mode == ResizeMode::kBilinear) return std::max(1 - x, 0.0);
  const double slope = options.antialias ? -0.5 : -0.75;
  if (x < 1) return ((((slope + 2) * x) - (slope + 3)) * x * x) + 1;
  return x < 2 ? (((((x - 5) * x) + 8) * x) - 4) * slope : 0;
}

double scaleOf(size_t from, size_t to, const ResizeOptions& options) {
  if (!options.alignCorners) return static_cast<double>(from) / to;
  return to > 1 ? static_cast<double>(from - 1) / (to - 1) : 0;
}

// How far a result's inputs reach on each side. Antialiasing widens the filter as the image shrinks.
double radiusOf(size_t from, size_t to, const ResizeOptions& options) {
  const double stretch = options.antialias ? std::max(scaleOf(from, to, options), 1.0) : 1;
  return (options.mode == ResizeMode::kBilinear ? 1 : 2) * stretch;
}

int64_t mostTaps(size_t from, size_t to, const ResizeOptions& options) {
  return from == to ? 1 : std::min<int64_t>(from, std::ceil(2 * radiusOf(from, to, options)) + 1);
}

}  // namespace

Filter::Filter(size_t from, size_t to, const ResizeOptions& options)
    : spans(int64_t{sizeof(kernels::Taps)} * to),
      weights(DType::kFloat64, {to, mostTaps(from, to, options)}, Storage::Kind::kScratch) {
  const double scale = scaleOf(from, to, options);
  const double radius = radiusOf(from, to, options);
  const auto within = [&](double position) {
    return static_cast<uint32_t>(std::clamp<double>(position, 0, from - 1));
  };
  std::fill_n(weights.data<double>(), weights.size(), 0.0);
  for (size_t i = 0; i < to; ++i) {
    double* row = weights.data<double>() + (i * widest());
    auto& [first, count] = taps()[i];
    if (from == to) {
      first = i;
      count = 1;
      row[0] = largestWeight = 1;
    } else if (options.antialias) {
      // Inputs beyond the edge are left out, and the rest make up for them.
      const double centre = scale * (i + 0.5);
      const double shrink = scale >= 1 ? 1 / scale : 1;
      first = within(centre - radius + 0.5);
      count = within(std::floor(centre + radius + 0.5) - 1) + 1 - first;
      double total = 0;
      for (size_t k = 0; k < count; ++k)
        total += row[k] = weightAt((first + k - centre + 0.5) * shrink, options);
      for (size_t k = 0; k < count && total != 0; ++k)
        largestWeight = std::max(largestWeight, row[k] /= total);
    } else {
      // The edge repeats.
      double centre = options.alignCorners ? scale * i : (scale * (i + 0.5)) - 0.5;
      if (options.mode == ResizeMode::kBilinear) centre = std::max(centre, 0.0);
      const double below = std::floor(centre);
      first = within(below - radius + 1);
      count = within(below + radius) + 1 - first;
      for (int k = 1 - static_cast<int>(radius); k <= radius; ++k) {
        double& weight = row[within(below + k) - first];
        largestWeight = std::max(largestWeight, weight += weightAt(k - (centre - below), options));
      }
    }
  }
}

void Filter::convertWeights(DType dtype) {
  if (dtype == weights.dtype()) return;
  const Tensor converted(dtype, weights.shape(), Storage::Kind::kScratch);
  copyElements(converted, weights);
  weights = converted;
}

// With as many bits as the largest weight leaves room for, and sums of bytes do in an int32.
kernels::FixedFilter Filter::toFixedPoint(size_t alignment) {
  constexpr int kMostPrecision = 22;
  int precision = 0;
  while (precision < kMostPrecision && (largestWeight * (2 << precision)) + 0.5 < INT16_MAX + 1) ++precision;
  const size_t results = weights.shape()[0];
  const size_t step = roundUp(widest() + alignment - 1, kernels::kTapsAtOnce);
  const Tensor fixed(DType::kInt16, {results, step}, Storage::Kind::kScratch);
  std::fill_n(fixed.data<int16_t>(), fixed.size(), 0);
  for (size_t i = 0; i < results; ++i) {
    auto& [first, count] = taps()[i];
    const size_t lead = first % alignment;
    for (size_t k = 0; k < count; ++k) {
      const double scaled = weights.data<double>()[(i * widest()) + k] * (1 << precision);
      fixed.data<int16_t>()[(i * step) + lead + k] =
          static_cast<int16_t>(scaled + std::copysign(0.5, scaled));
    }
    first -= lead;
    count += lead;
  }
  weights = fixed;
  return {.taps = taps(), .weights = fixed.data<int16_t>(), .weightStep = step, .precision = precision};
}

}  // namespace ht
