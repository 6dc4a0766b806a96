#include "ops/search_blocks.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>

#include "drivers/blocks.h"

namespace ht {
namespace {

struct RowLengths : Storage::Attachment {
  explicit RowLengths(size_t count) : memory(int64_t{count} * sizeof(float)) {
    std::fill_n(memory.data<float>(), count, BlockEstimates::kUnknown);
  }
  Scratch memory;
};

float* lengthsOf(const QuantizedTensor& rows) {
  auto& attachment = rows.storage()->attachment;
  if (!attachment) attachment = std::make_unique<RowLengths>(rows.rowCount());
  return static_cast<RowLengths&>(*attachment).memory.data<float>();
}

}  // namespace

bool BlockEstimates::suits(const SearchTable& table) {
  return table.blocks() != nullptr && codecOf(table.blocks()->format()).integer != nullptr;
}

BlockEstimates::BlockEstimates(const SearchTable& table)
    : rows_(*table.blocks()), kernels_(*codecOf(rows_.format()).integer), lengths_(lengthsOf(rows_)) {}

void BlockEstimates::round(const Matrix& queries, size_t count) {
  batches_.clear();
  errors_.clear();
  while (errors_.size() < count) {
    IntegerProduct& batch = batches_.emplace_back(rows_, count - errors_.size());
    const Matrix own = queries.at(errors_.size(), 0);
    batch.round(own, batch.batchRows());
    for (size_t i = 0; i < batch.batchRows(); ++i)
      errors_.push_back(batch.isExtreme(i) ? NAN
                                           : errorOf(reinterpret_cast<const float*>(own.at(i, 0).data)));
  }
}

void BlockEstimates::multiply(const RowSet& rows, const Matrix& dots) const {
  size_t query = 0;
  for (const IntegerProduct& batch : batches_) {
    batch.multiply(rows.first, rows.count, {}, dots.at(query, 0));
    query += batch.batchRows();
  }
}

// By Cauchy and Schwarz, the length of the query's own rounding bounds most of it. The rest is the float
// sums, which take two steps for each group, and whose terms isBounded() keeps within 512 times the row's
// own.
float BlockEstimates::errorOf(const float* query) const {
  const size_t group = kernels_.grouping.length;
  const size_t groups = rows_.rowLength() / group;
  double squares = 0;
  double squaresOfLargest = 0;
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < groups; ++i, query += group) {
    double largest = 0;
#pragma clang loop unroll(disable)
    for (size_t j = 0; j < group; ++j) {
      const double square = double{query[j]} * query[j];
      squares += square;
      largest = std::max(largest, square);
    }
    squaresOfLargest += largest;
  }
  const double rounding =
      squares > 0 ? std::sqrt(group * squaresOfLargest / squares) * 0.501 / kernels_.levels : 0;
  return static_cast<float>(rounding +
                            (FLT_EPSILON * (groups + 4) * (kernels_.grouping.hasMinimum ? 512 : 2)));
}

// A value is scale * code - minimum, and the kernels sum the two terms apart. If a group's codes differ, so
// do its values, by at least the scale, which keeps both terms near them in size. Equal ones could hide any
// two.
bool BlockEstimates::isBounded(const float* row) const {
  if (!kernels_.grouping.hasMinimum) return true;
  const size_t group = kernels_.grouping.length;
  for (const float* end = row + rows_.rowLength(); row != end; row += group) {
    if (std::equal(row + 1, row + group, row)) return false;
  }
  return true;
}

}  // namespace ht
