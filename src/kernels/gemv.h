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
};

enum class Measure : uint8_t { kDot, kDotAndSquares, kSquaredDistance };

constexpr size_t paddedLength(size_t length) { return (length + 7) & ~size_t{7}; }

// Whether the kernels can pair these values with `stored`. For float16 they must be below 2^15, so that
// they can be scaled.
bool suitsStored(const float* values, size_t count, Stored stored);

// Writes paddedLength(length) floats, in the order and scale that measureRows wants. Works in place too.
void prepareQuery(const float* query, size_t length, Stored stored, Measure measure, float* prepared);

// Writes one result per row, and for kDotAndSquares each row's sum of squares. A row's result does not depend
// on its neighbours.
void measureRows(const StoredRows& rows, const float* prepared, Measure measure, float* results,
                 float* squares);

struct WideMeasures {
  double dot = 0;
  double squares = 0;
};

// Of one row whose values are first multiplied by `scale`.
WideMeasures measureInFloat64(const double* row, const double* query, size_t count, double scale);

// Writes the sum of weights[i] * row i, as paddedLength(rows.length) floats.
void combineRows(const StoredRows& rows, const float* weights, float* sums);

}  // namespace ht::kernels
