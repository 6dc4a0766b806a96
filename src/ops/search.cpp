#include "ops/search.h"

#include <algorithm>

#include "base/error.h"
#include "drivers/product.h"
#include "kernels/ranking.h"
#include "ops/gather.h"
#include "ops/search_codes.h"
#include "ops/search_table.h"
#include "ops/searcher.h"

namespace ht {
namespace {

// Queries that share one pass over the rows, as far as their scratch stays within kBatchBytes.
constexpr size_t kMostQueries = kBlockRows;
constexpr int64_t kBatchBytes = 8 << 20;

// float32 counts the bits of such a row exactly.
constexpr int64_t kLongestHammingRow = 1 << 21;

void validate(DType dtype, const Dims& rows, const Tensor& queries, Metric metric, const Tensor* mask) {
  queries.requireNumeric();
  if (rows.size() != 2 || queries.rank() < 1 || queries.rank() > 2 || queries.shape().back() != rows[1]) {
    fail(ErrorCode::kShape,
         {"needs rows of [n, d] and queries of [d] or [q, d], got ", rows, " and ", queries.shape()});
  }
  if (std::max(rows[0], rows[1]) > INT32_MAX)
    fail(ErrorCode::kShape, {"positions in ", rows, " do not fit int32"});
  if (metric == Metric::kHamming && (dtype != DType::kUint8 || queries.dtype() != DType::kUint8)) {
    fail(ErrorCode::kDType, {"the metric hamming needs rows and queries of uint8, as packBits gives, got ",
                             name(dtype), " and ", name(queries.dtype())});
  }
  if (metric == Metric::kHamming && rows[1] > kLongestHammingRow) {
    fail(ErrorCode::kShape,
         {"the metric hamming takes rows of up to ", kLongestHammingRow, " bytes, got ", rows});
  }
  if (mask == nullptr) return;
  requireMask(*mask);
  if (mask->shape() != Dims{rows[0]}) {
    fail(ErrorCode::kShape, {"mask ", mask->shape(), " must have one entry for each row of ", rows});
  }
}

Dims joinedShape(std::span<const Tensor* const> tables) {
  if (tables.empty()) fail(ErrorCode::kArgument, {"needs at least one table"});
  const Tensor& first = *tables[0];
  first.requireNumeric();
  int64_t rows = 0;
  for (const Tensor* table : tables) {
    if (table->rank() != 2 || table->shape()[1] != first.shape()[1]) {
      fail(ErrorCode::kShape,
           {"needs tables of [n, d] with one d, got ", first.shape(), " and ", table->shape()});
    }
    if (table->dtype() != first.dtype()) {
      fail(ErrorCode::kDType,
           {"needs tables of one dtype, got ", name(first.dtype()), " and ", name(table->dtype())});
    }
    if (table->shape()[0] > INT32_MAX - rows)
      fail(ErrorCode::kShape, {"positions in the tables do not fit int32"});
    rows += table->shape()[0];
  }
  return {rows, first.shape()[1]};
}

void validateScales(std::span<const Tensor* const> tables, std::span<const Tensor* const> scales) {
  if (scales.size() != tables.size()) {
    fail(ErrorCode::kArgument, {"scales needs a tensor for each of the ", int64_t{tables.size()},
                                " tables, got ", int64_t{scales.size()}});
  }
  if (!holds(DType::kFloat32, tables[0]->dtype()))
    fail(ErrorCode::kDType,
         {"scales needs tables whose values float32 holds, got ", name(tables[0]->dtype())});
  for (size_t i = 0; i < tables.size(); ++i) {
    if (scales[i]->dtype() != DType::kFloat32)
      fail(ErrorCode::kDType, {"scales must be float32, got ", name(scales[i]->dtype())});
    if (scales[i]->shape() != Dims{tables[i]->shape()[0]}) {
      fail(ErrorCode::kShape,
           {"scales ", scales[i]->shape(), " must have one entry for each row of ", tables[i]->shape()});
    }
  }
}

// The queries tell how many bits of a row's last byte count.
int64_t signCount(const Tensor& table, const Tensor& queries) {
  if (table.dtype() != DType::kUint8)
    fail(ErrorCode::kDType, {"signs needs tables of uint8, as packBits gives, got ", name(table.dtype())});
  if (queries.rank() == 0 || (queries.shape().back() + 7) / 8 != table.shape()[1]) {
    fail(ErrorCode::kShape,
         {"queries of ", queries.shape(), " do not pack into the rows of ", table.shape()});
  }
  return queries.shape().back();
}

int64_t countTrue(const Tensor& mask) {
  int64_t count = 0;
  const Matrix flags = Matrix::of(mask);
  Block block;
  forEachPiece(mask.size(), sizeof(block), [&](size_t start, size_t length) {
    count +=
        kernels::countTrue(stageRow(flags.at(0, start), length, DType::kBool, block.as<uint8_t>()), length);
  });
  return count;
}

// Rows of no elements all tie, and there may be billions.
size_t rowsToRead(const Dims& rows, int64_t k, const Tensor* mask) {
  return rows[1] == 0 && mask == nullptr ? std::min(k, rows[0]) : rows[0];
}

Ranked rank(const SearchTable& table, const Tensor& queries, int64_t k, Metric metric, const Tensor* mask) {
  const int64_t kept = mask != nullptr ? countTrue(*mask) : table.count();
  k = std::min(k, kept);
  Dims shape = queries.shape();
  shape.back() = k;
  Ranked result{.values = Tensor(DType::kFloat32, shape), .indices = Tensor(DType::kInt32, shape)};
  if (result.values.empty()) return result;

  const size_t count = result.values.size() / k;
  const int64_t bytesEach = (k * int64_t{sizeof(kernels::Candidate)}) + (int64_t{table.length()} * 12);
  const size_t batch = std::min<size_t>(count, std::clamp<int64_t>(kBatchBytes / bytesEach, 1, kMostQueries));
  Searcher searcher(table, {.queries = queries.dtype(),
                            .batch = batch,
                            .k = static_cast<size_t>(k),
                            .metric = metric,
                            .mask = mask,
                            .kept = static_cast<size_t>(kept)});
  forEachPiece(count, batch, [&](size_t first, size_t length) {
    searcher.run(Matrix::of(queries).at(first, 0), length, result.values.data<float>() + (first * k),
                 result.indices.data<int32_t>() + (first * k));
  });
  return result;
}

}  // namespace

Ranked search(const Tensor& rows, const Tensor& queries, uint64_t k, Metric metric, const Tensor* mask) {
  rows.requireNumeric();
  validate(rows.dtype(), rows.shape(), queries, metric, mask);
  const Tensor* const parts[] = {&rows};
  return rank(TensorTable(parts, rowsToRead(rows.shape(), k, mask)), queries, k, metric, mask);
}

Ranked searchQuantized(const QuantizedTensor& rows, const Tensor& queries, uint64_t k, Metric metric,
                       const Tensor* mask) {
  validate(DType::kFloat32, rows.shape(), queries, metric, mask);
  return rank(QuantizedTable(rows, rowsToRead(rows.shape(), k, mask)), queries, k, metric, mask);
}

Ranked searchTables(std::span<const Tensor* const> tables, const Tensor& queries, uint64_t k, Metric metric,
                    const Tensor* mask, bool isScaled, std::span<const Tensor* const> scales, bool signs) {
  Dims shape = joinedShape(tables);
  const DType dtype = tables[0]->dtype();
  if (isScaled) validateScales(tables, scales);
  if (signs) shape[1] = signCount(*tables[0], queries);
  if ((isScaled || signs) && metric == Metric::kHamming)
    fail(ErrorCode::kArgument, {"the metric hamming takes neither scales nor signs"});
  validate(dtype, shape, queries, metric, mask);
  const TensorTable rows(tables, rowsToRead(shape, k, mask));
  if (!isScaled && !signs) return rank(rows, queries, k, metric, mask);
  return rank(CodedTable(rows, scales, signs, shape[1]), queries, k, metric, mask);
}

}  // namespace ht
