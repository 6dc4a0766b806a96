#pragma once

#include <cstddef>
#include <cstdint>

#include "drivers/matrix.h"
#include "drivers/row_source.h"

// The product driver. It owns packing, cache blocks and their working memory. matmul, linear, convolution,
// search and attention all come here.
namespace ht {

// out[i][j] = bias[i][j] + the dot product of row i of `left` and row j of `right`. None of the sizes is 0.
struct Product {
  const RowSource& left;
  const RowSource& right;
  Matrix out;
  Matrix bias{};  // One row for all, or with Method::kPacked one column for all. Null data is none.
  DType compute = DType::kFloat32;
  size_t rows = 0;
  size_t columns = 0;
  size_t depth = 0;
  size_t firstLeft = 0;  // The rows of the two sources that give out[0][0].
  size_t firstRight = 0;
  size_t firstTerm = 0;  // Where in those rows the sums begin.

  [[nodiscard]] Product part(size_t row, size_t column, size_t partRows, size_t partColumns) const {
    return {.left = left,
            .right = right,
            .out = out.at(row, column),
            .bias = bias.at(row, column),
            .compute = compute,
            .rows = partRows,
            .columns = partColumns,
            .depth = depth,
            .firstLeft = firstLeft + row,
            .firstRight = firstRight + column,
            .firstTerm = firstTerm};
  }
};

// Packing pays only if each packed value is used many times. With very few rows, `right` is streamed as
// stored. A short batch also leaves it unpacked if its rows lie along memory. If its columns do, reading it
// still takes much of the time, so it is packed in shallow bands that prefetch well.
enum class Method : uint8_t { kStreamed, kShort, kBanded, kPacked };

// Choose once for a whole product: they round differently, while any split under one gives the same bits.
Method methodFor(const Product& product);

inline constexpr size_t kMostStreamedRows = 6;
inline constexpr size_t kBlockRows = 264;  // Whole tiles in either binary.
inline constexpr size_t kBlockColumns = 512;
inline constexpr size_t kPackedColumns = 64;

// Equal pieces of at most `limit`, so that none is left too short to be efficient.
inline size_t evenPiece(size_t count, size_t limit, size_t multiple) {
  if (count <= limit) return count;  // Spares a batch of small products the divisions.
  return roundUp(divideUp(count, divideUp(count, limit)), multiple);
}

// Writes the bias, or zeros, to each of `rows` rows.
void copyBias(const Product& product, const Matrix& to, size_t rows);

// Gives each thread of the pool its working memory, which then stays. Call it before parallelFor.
void reserveWorkspaces();

// Runs on one thread, whose number is from parallelFor or Slots.
void multiply(const Product& product, Method method, size_t thread);

}  // namespace ht
