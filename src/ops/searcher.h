#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "drivers/slots.h"
#include "ops/search_leaders.h"
#include "ops/search_query.h"
#include "ops/search_screen.h"
#include "ops/search_table.h"

namespace ht {

// Passes over a table with a batch of queries at a time, on as many threads as pay.
class Searcher {
 public:
  struct Request {
    DType queries;
    size_t batch;  // The most queries in one run.
    size_t k;      // At least 1, and at most `kept`.
    Metric metric;
    const Tensor* mask;
    size_t kept;  // The rows that the mask leaves.
  };

  Searcher(const SearchTable& table, const Request& request);

  // Writes k results for each of `count` queries.
  void run(const Matrix& queries, size_t count, float* values, int32_t* indices);

 private:
  // Where rows nearly tie, a screen rules out too few to pay. It then rests, each time for longer.
  struct alignas(64) Rest {
    size_t left = 0;
    size_t next = 0;
  };

  [[nodiscard]] bool screens(size_t queries) const;
  void prepare(const Matrix& queries, size_t count);
  [[nodiscard]] RowSet worthReading(size_t first, size_t count, uint16_t* picks) const;
  void visit(const RowSet& rows, size_t slot);
  void score(const RowSet& rows, size_t firstQuery, size_t endQuery, size_t slot);
  size_t screenAndScore(const SearchScreen& screen, const RowSet& rows, size_t slot);

  [[nodiscard]] bool isKept(size_t row) const {
    return mask_.data == nullptr || *mask_.at(0, row).data != std::byte{0};
  }
  Leaders& leaders(size_t slot, size_t query) { return leaders_[(slot * queries_.size()) + query]; }
  float* buffer(size_t slot) { return buffers_.data<float>() + (slot * bufferSize_); }

  const SearchTable& table_;
  Request request_;
  Matrix mask_;
  bool isWide_;
  int64_t bufferSize_;
  Scratch vectors_;
  Slots candidates_;
  Scratch buffers_;
  std::optional<SearchScreen> screen_;
  std::vector<SearchQuery> queries_;
  std::vector<Leaders> leaders_;
  std::vector<Rest> rests_;
};

}  // namespace ht
