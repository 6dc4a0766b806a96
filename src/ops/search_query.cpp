#include "ops/search_query.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "drivers/difference.h"
#include "drivers/row_source.h"

namespace ht {
namespace {

// The kernels add the totals of their blocks one after another, which suits rows up to this long.
constexpr size_t kLongestNarrowRow = size_t{1} << 22;

// The measures of a row, or of its difference from the query, with each value multiplied by `scale`.
struct Scaled : kernels::WideMeasures {
  double scale = 1;
};

Scaled measureAt(double scale, const Matrix& row, const Matrix& query, size_t length, bool subtracts) {
  Scaled total;
  total.scale = scale;
  Block blocks[2];
  forEachPiece(length, kBlockSize, [&](size_t start, size_t count) {
    const double* values = blocks[0].as<double>();
    const double* factors = values;
    if (subtracts) {
      stageDifferences(row.at(0, start), query.at(0, start), 1, count, blocks[0].as<double>());
    } else {
      values = stageRow(row.at(0, start), count, DType::kFloat64, blocks[0].as<double>());
      factors = stageRow(query.at(0, start), count, DType::kFloat64, blocks[1].as<double>());
    }
    const auto [dot, squares] = kernels::measureInFloat64(values, factors, count, scale);
    total.dot += dot;
    total.squares += squares;
  });
  return total;
}

// At a scale at which the squares neither overflow nor vanish. Only those of float64 values can.
Scaled measureSafely(const Matrix& row, const Matrix& query, size_t length, bool subtracts) {
  const Scaled plain = measureAt(1, row, query, length, subtracts);
  const bool mayLeaveRange = row.dtype == DType::kFloat64 || query.dtype == DType::kFloat64;
  if (!mayLeaveRange || !(plain.squares < 0x1p-900 || std::isinf(plain.squares))) return plain;
  return measureAt(std::isinf(plain.squares) ? 0x1p-600 : 0x1p600, row, query, length, subtracts);
}

}  // namespace

bool SearchQuery::isWide(DType rows, DType queries, size_t length) {
  return !holds(DType::kFloat32, rows) || !holds(DType::kFloat32, queries) || length > kLongestNarrowRow;
}

SearchQuery::SearchQuery(const Matrix& query, size_t length, const Matrix& rows, Metric metric, float* values,
                         std::byte* prepared)
    : length_(length),
      metric_(metric),
      isWide_(isWide(rows.dtype, query.dtype, length)),
      values_(Matrix::dense(values, DType::kFloat32, length)) {
  const Scaled own = measureSafely(query, query, length, false);
  const bool normalizes = metric == Metric::kCosine && own.squares != 0;
  const double root = std::sqrt(own.squares);
  Block block;
  forEachPiece(length, kBlockSize, [&](size_t start, size_t count) {
    const double* given = stageRow(query.at(0, start), count, DType::kFloat64, block.as<double>());
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < count; ++i) {
      const double value = normalizes ? given[i] * own.scale / root : given[i];
      values[start + i] = static_cast<float>(value);
      if (isWide_) reinterpret_cast<double*>(prepared)[start + i] = value;
    }
  });
  norm_ =
      own.scale == 1 && isSafeSumOfSquares(static_cast<float>(own.squares)) ? static_cast<float>(root) : NAN;
  // A sum of n products errs by at most n half-ulps of their magnitudes. This covers two such, the lengths,
  // and the rounding of wide values.
  slack_ = static_cast<float>(length + 8) * 2 * FLT_EPSILON;

  if (isWide_) {
    // A distance needs the last digits of a 64-bit integer.
    const bool keepsOwn = metric == Metric::kL2 && !holds(DType::kFloat64, query.dtype);
    values_ = keepsOwn ? query : Matrix::dense(prepared, DType::kFloat64, length);
    return;
  }
  if (metric == Metric::kCosine) measure_ = kernels::Measure::kDotAndSquares;
  if (metric == Metric::kL2) measure_ = kernels::Measure::kSquaredDistance;
  inPlace_ = canStream(rows) && kernels::suitsStored(values, length, readAs(rows.dtype));
  kernels::prepareQuery(values, length, inPlace_ ? readAs(rows.dtype) : kernels::Stored::kFloat32, measure_,
                        reinterpret_cast<float*>(prepared));
  prepared_ = reinterpret_cast<float*>(prepared);
}

void SearchQuery::score(const Matrix& rows, size_t count, float* buffer, float* scores) const {
  float squares[kMostRows];
  kernels::measureRows(storedRows(rows, count, length_, inPlace_, buffer), prepared_, measure_, scores,
                       squares);
  const auto redoUnless = [&](const auto& isSafe) {
    int unsafe = 0;
    for (size_t i = 0; i < count; ++i) unsafe |= isSafe(i) ? 0 : 1;
    for (size_t i = 0; unsafe != 0 && i < count; ++i) {
      if (!isSafe(i)) scores[i] = static_cast<float>(scoreInFloat64(rows.at(i, 0)));
    }
  };
  // Loops without branches, which the compiler vectorises.
  if (metric_ == Metric::kDot) return redoUnless([&](size_t i) { return std::abs(scores[i]) <= FLT_MAX; });
  if (metric_ == Metric::kL2) {
    for (size_t i = 0; i < count; ++i) scores[i] = std::sqrt(squares[i] = scores[i]);
  } else {
    for (size_t i = 0; i < count; ++i) scores[i] = std::clamp(scores[i] / std::sqrt(squares[i]), -1.0F, 1.0F);
  }
  redoUnless([&](size_t i) { return isSafeSumOfSquares(squares[i]); });
}

double SearchQuery::scoreOne(const Matrix& row, float* buffer) const {
  if (isWide_) return scoreInFloat64(row);
  float result = 0;
  score(row, 1, buffer, &result);
  return result;
}

double SearchQuery::scoreInFloat64(const Matrix& row) const {
  if (metric_ == Metric::kDot) return measureAt(1, row, values_, length_, false).dot;
  const Scaled measures = measureSafely(row, values_, length_, metric_ == Metric::kL2);
  const double root = std::sqrt(measures.squares);
  if (metric_ == Metric::kL2) return root / measures.scale;
  return root == 0 ? 0 : std::clamp(measures.dot / root, -1.0, 1.0);
}

}  // namespace ht
