#include "ops/search.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/product.h"
#include "drivers/slots.h"
#include "kernels/ranking.h"
#include "ops/reduce.h"
#include "ops/search_query.h"
#include "tensor/views.h"

namespace ht {
namespace {

using kernels::Candidate;
using kernels::TopK;

// Queries that share one pass over the rows, as far as their scratch stays within kBatchBytes.
constexpr size_t kMostQueries = kBlockRows;
constexpr int64_t kBatchBytes = 8 << 20;

// Each thread keeps its own best rows. Where those would take more than this together, fewer threads work.
constexpr int64_t kCandidateBytes = 64 << 20;

// From this many queries on, a matrix product screens the rows, and only the promising ones are scored.
constexpr size_t kScreenFrom = 8;
constexpr size_t kScreenedRows = 256;

// Rows that several queries score in turn, or that must be widened, are taken in groups that fit the cache.
constexpr size_t kCachedElements = 32768;

// The best rows so far, for one query on one thread.
struct alignas(64) Leaders {
  TopK best;
  double cutoff = NAN;  // A score beyond this cannot join. NaN until the list is full.
};

class Searcher {
 public:
  Searcher(const Tensor& rows, DType queries, size_t k, Metric metric, const Tensor* mask, size_t batch)
      : rows_(Matrix::of(rows)),
        mask_(mask != nullptr ? Matrix::of(*mask) : Matrix{}),
        count_(rows.shape()[0]),
        length_(rows.shape()[1]),
        k_(k),
        metric_(metric),
        descending_(metric != Metric::kL2),
        isWide_(SearchQuery::isWide(rows.dtype(), queries, length_)),
        group_(std::clamp<size_t>(kCachedElements / std::max<size_t>(length_, 1), 1, SearchQuery::kMostRows)),
        bufferSize_((group_ * int64_t{length_}) + (screens(batch) ? batch * kScreenedRows : 0)),
        vectors_(int64_t{isWide_ ? 3 : 2} * batch * (int64_t{length_} + 8) * sizeof(float)),
        candidates_(
            std::min<int64_t>(divideUp(count_, kScreenedRows), kCandidateBytes / candidateBytes(batch)),
            candidateBytes(batch)),
        buffers_(bufferSize_ * candidates_.count() * sizeof(float)) {
    if (screens(batch)) reserveWorkspaces();
  }

  // Writes k results for each of `count` queries.
  void run(const Matrix& queries, size_t count, float* values, int32_t* indices) {
    prepare(queries, count);
    const bool screened = screens(count);
    const size_t piece = screened ? kScreenedRows : SearchQuery::kMostRows;
    const double cost = 0.08 * count_ * length_ * count;
    candidates_.run(divideUp(count_, piece), cost, [&](size_t chunk, size_t slot) {
      const size_t first = chunk * piece;
      const size_t rows = std::min(piece, count_ - first);
      screened ? screen(first, rows, slot) : scan(first, rows, slot);
    });

    for (size_t query = 0; query < count; ++query) {
      TopK& best = leaders(0, query).best;
      for (size_t slot = 1; slot < candidates_.count(); ++slot) {
        const TopK& more = leaders(slot, query).best;
        for (size_t i = 0; i < more.size(); ++i) best.offer(more[i]);
      }
      best.sort();
      for (size_t i = 0; i < k_; ++i) {
        *values++ = static_cast<float>(kernels::rankedValue(best[i].key, descending_));
        *indices++ = static_cast<int32_t>(best[i].index);
      }
    }
  }

 private:
  [[nodiscard]] int64_t candidateBytes(size_t queries) const {
    return int64_t{k_} * queries * sizeof(Candidate);
  }

  // A wide query screens narrow rows even alone, since widening them all would take longer.
  [[nodiscard]] bool screens(size_t queries) const {
    const bool pays = queries >= kScreenFrom || (isWide_ && canStream(rows_));
    return pays && length_ > 0 && k_ < count_ / 16;
  }

  void prepare(const Matrix& queries, size_t count) {
    const size_t padded = kernels::paddedLength(length_);
    queries_.clear();
    leaders_.clear();
    for (size_t i = 0; i < count; ++i) {
      float* prepared = vectors_.data<float>() + ((count + (isWide_ ? 2 * i : i)) * padded);
      queries_.emplace_back(queries.at(i, 0), length_, rows_, metric_, vectors_.data<float>() + (i * padded),
                            reinterpret_cast<std::byte*>(prepared));
    }
    for (size_t slot = 0; slot < candidates_.count(); ++slot) {
      for (size_t i = 0; i < count; ++i)
        leaders_.push_back({TopK(candidates_.data<Candidate>(slot) + (i * k_), k_)});
    }
  }

  Leaders& leaders(size_t slot, size_t query) { return leaders_[(slot * queries_.size()) + query]; }
  float* buffer(size_t slot) { return buffers_.data<float>() + (slot * bufferSize_); }

  [[nodiscard]] bool isMaskedOut(size_t row) const {
    return mask_.data != nullptr && *mask_.at(0, row).data == std::byte{0};
  }
  [[nodiscard]] bool isBeaten(double score, const Leaders& list) const {
    return descending_ ? score < list.cutoff : score > list.cutoff;
  }

  void offer(Leaders& list, size_t row, double score) const {
    list.best.offer({.key = kernels::rankKey(score, descending_), .index = row});
    if (list.best.isFull()) list.cutoff = kernels::rankedValue(list.best.worst().key, descending_);
  }

  void offerEach(Leaders& list, size_t first, const float* scores, size_t count) const {
    // Most blocks hold no contender, which a vectorised count shows quickly.
    const float sign = descending_ ? 1 : -1;
    const float cutoff = sign * static_cast<float>(list.cutoff);
    size_t beaten = 0;
    for (size_t i = 0; i < count; ++i) beaten += sign * scores[i] < cutoff ? 1 : 0;
    for (size_t i = 0; beaten < count && i < count; ++i) {
      if (!isBeaten(scores[i], list) && !isMaskedOut(first + i)) offer(list, first + i, scores[i]);
    }
  }

  void consider(size_t query, size_t row, size_t slot) {
    if (isMaskedOut(row)) return;
    offer(leaders(slot, query), row, queries_[query].scoreOne(rows_.at(row, 0), buffer(slot)));
  }

  void scan(size_t first, size_t count, size_t slot) {
    const bool streams = queries_.size() == 1 && queries_[0].readsInPlace();
    forEachPiece(count, streams ? count : group_, [&](size_t start, size_t rows) {
      float scores[SearchQuery::kMostRows];
      for (size_t query = 0; query < queries_.size(); ++query) {
        if (isWide_) {
          for (size_t i = 0; i < rows; ++i) consider(query, first + start + i, slot);
          continue;
        }
        queries_[query].score(rows_.at(first + start, 0), rows, buffer(slot), scores);
        offerEach(leaders(slot, query), first + start, scores, rows);
      }
    });
  }

  // The length of each row, or NaN where float32 cannot tell it.
  void measureLengths(size_t first, size_t count, size_t slot, float* lengths) {
    const bool inPlace = canStream(rows_);
    float unused[kScreenedRows];
    forEachPiece(count, inPlace ? count : group_, [&](size_t start, size_t rows) {
      kernels::measureRows(storedRows(rows_.at(first + start, 0), rows, length_, inPlace, buffer(slot)),
                           vectors_.data<float>(), kernels::Measure::kDotAndSquares, unused, lengths + start);
    });
    for (size_t i = 0; i < count; ++i)
      lengths[i] = isSafeSumOfSquares(lengths[i]) ? std::sqrt(lengths[i]) : NAN;
  }

  // Finds just what scan() would, since every row that might join is scored the same way.
  void screen(size_t first, size_t count, size_t slot) {
    float lengths[kScreenedRows];
    measureLengths(first, count, slot, lengths);
    float* dots = buffer(slot) + (group_ * length_);
    const MatrixRows queries(Matrix::dense(vectors_.data(), DType::kFloat32, kernels::paddedLength(length_)));
    const MatrixRows rows(rows_.at(first, 0));
    const Product product{.left = queries,
                          .right = rows,
                          .out = Matrix::dense(dots, DType::kFloat32, count),
                          .rows = queries_.size(),
                          .columns = count,
                          .depth = length_};
    multiply(product, methodFor(product), slot);
    for (size_t query = 0; query < queries_.size(); ++query, dots += count) {
      const Leaders& list = leaders(slot, query);
      for (size_t i = 0; i < count; ++i) {
        if (!isBeaten(queries_[query].bound(dots[i], lengths[i]), list)) consider(query, first + i, slot);
      }
    }
  }

  Matrix rows_;
  Matrix mask_;
  size_t count_;
  size_t length_;
  size_t k_;
  Metric metric_;
  bool descending_;
  bool isWide_;
  size_t group_;
  int64_t bufferSize_;
  Scratch vectors_;
  Slots candidates_;
  Scratch buffers_;
  std::vector<SearchQuery> queries_;
  std::vector<Leaders> leaders_;
};

void validate(const Tensor& rows, const Tensor& queries, int64_t k, const Tensor* mask) {
  rows.requireNumeric();
  queries.requireNumeric();
  if (rows.rank() != 2 || queries.rank() < 1 || queries.rank() > 2 ||
      queries.shape().back() != rows.shape()[1]) {
    fail(ErrorCode::kShape,
         {"needs rows of [n, d] and queries of [d] or [q, d], got ", rows.shape(), " and ", queries.shape()});
  }
  requireIndexable(rows.shape()[0], rows);
  requireIndexable(rows.shape()[1], rows);
  if (k < 0) fail(ErrorCode::kArgument, {"k cannot be negative, got ", k});
  if (mask == nullptr) return;
  if (mask->dtype() != DType::kBool) {
    fail(ErrorCode::kDType, {"mask must be bool, got ", name(mask->dtype()), " ", mask->shape()});
  }
  if (mask->shape() != Dims{rows.shape()[0]}) {
    fail(ErrorCode::kShape, {"mask ", mask->shape(), " must have one entry for each row of ", rows.shape()});
  }
}

int64_t countTrue(const Tensor& mask) {
  int64_t count = 0;
  Block block;
  forEachPiece(mask.size(), kBlockSize, [&](size_t start, size_t length) {
    readRange(mask, start, length, DType::kBool, &block);
    count += std::count(block.as<uint8_t>(), block.as<uint8_t>() + length, 1);
  });
  return count;
}

}  // namespace

Ranked search(const Tensor& rows, const Tensor& queries, int64_t k, Metric metric, const Tensor* mask) {
  validate(rows, queries, k, mask);
  k = std::min(k, mask != nullptr ? countTrue(*mask) : rows.shape()[0]);
  Dims shape = queries.shape();
  shape.back() = k;
  Ranked result{.values = Tensor(DType::kFloat32, shape), .indices = Tensor(DType::kInt32, shape)};
  if (result.values.empty()) return result;

  const size_t count = result.values.size() / k;
  const int64_t bytesEach = (k * int64_t{sizeof(Candidate)}) + (rows.shape()[1] * 12);
  const size_t batch = std::min<size_t>(count, std::clamp<int64_t>(kBatchBytes / bytesEach, 1, kMostQueries));
  // Rows of no elements all tie, and there may be billions.
  const Tensor considered = rows.empty() && mask == nullptr ? narrow(rows, 0, 0, k) : rows;
  Searcher searcher(considered, queries.dtype(), k, metric, mask, batch);
  forEachPiece(count, batch, [&](size_t first, size_t length) {
    searcher.run(Matrix::of(queries).at(first, 0), length, result.values.data<float>() + (first * k),
                 result.indices.data<int32_t>() + (first * k));
  });
  return result;
}

}  // namespace ht
