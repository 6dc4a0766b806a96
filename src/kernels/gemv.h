#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"

// One float32 vector against a matrix that is read once, as stored. These are bound by memory.
namespace ht::kernels {

// Contiguous rows, `step` bytes apart.
struct StoredRows {
  const std::byte* data;
  Stored stored;
  size_t step;
  size_t count;
  size_t length;
  const uint16_t* picks = nullptr;  // Which rows, counted from `data`. Null for the first `count`.

  [[nodiscard]] const std::byte* row(size_t i) const {
    return offsetBy(data, (picks != nullptr ? picks[i] : i) * step);
  }
};

enum class Measure : uint8_t { kDot, kDotAndSquares, kSquaredDistance };

// Whole steps of the kernels, and at least one.
constexpr size_t paddedLength(size_t length) { return length == 0 ? 8 : (length + 7) & ~size_t{7}; }

// Whether rows are best read the short way, which is quicker but makes subnormals; see SmallFloatReader.
bool readsShort(Stored stored);

struct PreparedQuery {
  const float* values;
  Measure measure;
  bool readsShort;
};

// Writes paddedLength(length) floats, in the order and scale that measureRows wants. Works in place too.
PreparedQuery prepareQuery(const float* query, size_t length, Stored stored, Measure measure,
                           float* prepared);

// Writes one result per row, and for kDotAndSquares each row's sum of squares. A row's result does not depend
// on its neighbours.
void measureRows(const StoredRows& rows, const PreparedQuery& query, float* results, float* squares);

// Of a row whose squares sum to 0: whether that is because it holds only zeros.
bool isZeroRow(const StoredRows& rows, size_t row);

struct WideMeasures {
  double dot = 0;
  double squares = 0;
};

// Of one row whose values are first multiplied by `scale`.
WideMeasures measureInFloat64(const double* row, const double* query, size_t count, double scale);

inline constexpr size_t kLongestCombinedRow = 4096;

// Writes the sum of weights[i] * row i, as paddedLength(rows.length) floats.
void combineRows(const StoredRows& rows, const float* weights, float* sums);

}  // namespace ht::kernels
