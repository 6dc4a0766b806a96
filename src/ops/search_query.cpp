#include "ops/search_query.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "drivers/row_source.h"

namespace ht {
namespace {

// Calls visit(position, value) for each element of a row.
template <class Visit>
void forEachDouble(const Matrix& row, size_t length, const Visit& visit) {
  Block block;
  forEachPiece(length, kBlockSize, [&](size_t start, size_t count) {
    const double* values = stageRow(row.at(0, start), count, DType::kFloat64, block.as<double>());
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < count; ++i) visit(start + i, values[i]);
  });
}

}  // namespace

SearchQuery::SearchQuery(const Matrix& query, size_t length, const Matrix& rows, Metric metric, float* values,
                         float* prepared)
    : length_(length), metric_(metric), values_(values), prepared_(prepared) {
  double squares = 0;
  forEachDouble(query, length, [&](size_t /*i*/, double value) { squares += value * value; });
  const double divisor = metric == Metric::kCosine && squares != 0 ? std::sqrt(squares) : 1;
  forEachDouble(query, length,
                [&](size_t i, double value) { values[i] = static_cast<float>(value / divisor); });
  norm_ = isSafeSumOfSquares(static_cast<float>(squares)) ? static_cast<float>(std::sqrt(squares)) : NAN;
  // A sum of n products errs by at most n half-ulps of their magnitudes. This covers two such and the
  // lengths.
  slack_ = static_cast<float>(length + 8) * 2 * FLT_EPSILON;

  if (metric == Metric::kCosine) measure_ = kernels::Measure::kDotAndSquares;
  if (metric == Metric::kL2) measure_ = kernels::Measure::kSquaredDistance;
  inPlace_ = canStream(rows) && kernels::suitsStored(values, length, readAs(rows.dtype));
  kernels::prepareQuery(values, length, inPlace_ ? readAs(rows.dtype) : kernels::Stored::kFloat32, measure_,
                        prepared);
}

void SearchQuery::score(const Matrix& rows, size_t count, float* buffer, float* scores) const {
  float squares[kMostRows];
  kernels::measureRows(storedRows(rows, count, length_, inPlace_, buffer), prepared_, measure_, scores,
                       squares);
  if (metric_ == Metric::kDot) return;
  // Loops without branches, which the compiler vectorises.
  int unsafe = 0;
  if (metric_ == Metric::kL2) {
    for (size_t i = 0; i < count; ++i) scores[i] = std::sqrt(squares[i] = scores[i]);
  } else {
    for (size_t i = 0; i < count; ++i) scores[i] /= std::sqrt(squares[i]);
  }
  for (size_t i = 0; i < count; ++i) unsafe |= isSafeSumOfSquares(squares[i]) ? 0 : 1;
  for (size_t i = 0; unsafe != 0 && i < count; ++i) {
    if (!isSafeSumOfSquares(squares[i])) scores[i] = scoreInFloat64(rows.at(i, 0));
  }
}

float SearchQuery::scoreInFloat64(const Matrix& row) const {
  double dot = 0;
  double squares = 0;
  forEachDouble(row, length_, [&](size_t i, double value) {
    const double term = metric_ == Metric::kL2 ? value - values_[i] : value;
    dot += value * values_[i];
    squares += term * term;
  });
  if (metric_ == Metric::kL2) return static_cast<float>(std::sqrt(squares));
  return squares == 0 ? 0 : static_cast<float>(dot / std::sqrt(squares));
}

}  // namespace ht
