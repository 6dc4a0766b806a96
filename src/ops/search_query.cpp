#include "ops/search_query.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "drivers/difference.h"
#include "kernels/bits.h"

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

bool SearchQuery::isWide(const SearchTable& table, DType queries) {
  return !holds(DType::kFloat32, table.dtype()) || !holds(DType::kFloat32, queries) ||
         table.length() > kLongestNarrowRow;
}

SearchQuery::SearchQuery(const Matrix& query, const SearchTable& table, Metric metric, float* values,
                         std::byte* prepared)
    : length_(table.length()),
      metric_(metric),
      staged_(table.stagedDType()),
      isWide_(isWide(table, query.dtype)),
      values_(values),
      exact_(Matrix::dense(values, DType::kFloat32, length_)) {
  const size_t length = length_;
  if (metric == Metric::kHamming) {
    exact_ = Matrix::dense(prepared, DType::kUint8, length);
    copyMatrix(query, exact_, 1, length);
    kernels::prepareBits(reinterpret_cast<uint8_t*>(prepared), length);
    return;
  }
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

  if (isWide_) {
    // A distance needs the last digits of a 64-bit integer.
    const bool keepsOwn = metric == Metric::kL2 && !holds(DType::kFloat64, query.dtype);
    exact_ = keepsOwn ? query : Matrix::dense(prepared, DType::kFloat64, length);
    return;
  }
  kernels::Measure measure = kernels::Measure::kDot;
  if (metric == Metric::kCosine) measure = kernels::Measure::kDotAndSquares;
  if (metric == Metric::kL2) measure = kernels::Measure::kSquaredDistance;
  prepared_ =
      kernels::prepareQuery(values, length, readAs(staged_), measure, reinterpret_cast<float*>(prepared));
}

void SearchQuery::score(const kernels::StoredRows& rows, float* scores) const {
  if (metric_ == Metric::kHamming)
    return kernels::countDifferingBits(rows, reinterpret_cast<uint8_t*>(exact_.data), scores);
  const size_t count = rows.count;
  float squares[RowSet::kMostRows];
  kernels::measureRows(rows, prepared_, scores, squares);
  const auto redoUnless = [&](const float* sums, const auto& isSafe) {
    int unsafe = 0;
    for (size_t i = 0; i < count; ++i) unsafe |= isSafe(sums[i]) ? 0 : 1;
    for (size_t i = 0; unsafe != 0 && i < count; ++i) {
      if (!isSafe(sums[i])) scores[i] = rescore(rows, i, sums[i]);
    }
  };
  // Loops without branches, which the compiler vectorises.
  if (metric_ == Metric::kDot) return redoUnless(scores, [](float dot) { return std::abs(dot) <= FLT_MAX; });
  if (metric_ == Metric::kL2) {
    for (size_t i = 0; i < count; ++i) scores[i] = std::sqrt(squares[i] = scores[i]);
  } else {
    for (size_t i = 0; i < count; ++i) scores[i] = std::clamp(scores[i] / std::sqrt(squares[i]), -1.0F, 1.0F);
  }
  redoUnless(squares, isSafeSumOfSquares);
}

// `sum` is the dot product, or for the other metrics the sum of squares, that float32 could not be trusted
// with.
float SearchQuery::rescore(const kernels::StoredRows& rows, size_t row, float sum) const {
  // Squares cannot cancel, so no overflow makes a NaN of them.
  if (metric_ != Metric::kDot && std::isnan(sum)) return NAN;
  if (metric_ == Metric::kCosine && sum == 0 && kernels::isZeroRow(rows, row)) return 0;
  return static_cast<float>(
      scoreInFloat64(Matrix::dense(const_cast<std::byte*>(rows.row(row)), staged_, length_)));
}

double SearchQuery::scoreOne(void* row) const {
  if (isWide_) return scoreInFloat64(Matrix::dense(row, staged_, length_));
  float result = 0;
  score({static_cast<std::byte*>(row), readAs(staged_), 0, 1, length_}, &result);
  return result;
}

double SearchQuery::scoreInFloat64(const Matrix& row) const {
  if (metric_ == Metric::kDot) return measureAt(1, row, exact_, length_, false).dot;
  const Scaled measures = measureSafely(row, exact_, length_, metric_ == Metric::kL2);
  const double root = std::sqrt(measures.squares);
  if (metric_ == Metric::kL2) return root / measures.scale;
  return root == 0 ? 0 : std::clamp(measures.dot / root, -1.0, 1.0);
}

}  // namespace ht
