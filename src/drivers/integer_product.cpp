#include "drivers/integer_product.h"

#include <algorithm>
#include <cstring>

#include "drivers/blocks.h"

namespace ht {
namespace {

using kernels::kIntegerPanelColumns;
using kernels::kIntegerTileRows;
using kernels::kWovenRows;

constexpr size_t kPanelBytes = 14 << 10;
constexpr size_t kMostTotals = 8192;

// The weights come from memory this much at a time, and then from the cache.
constexpr size_t kStretchBytes = 64 << 10;

float* floatsOf(const Matrix& matrix) { return reinterpret_cast<float*>(matrix.data); }

}  // namespace

IntegerProduct::IntegerProduct(const QuantizedTensor& weight, size_t rows)
    : weight_(weight),
      kernels_(*codecOf(weight.format()).integer),
      columns_(weight.rowCount()),
      wovenBytes_(int64_t{kWovenRows} * kernels_.weave.bytes * weight.blocksInRow()),
      rounded_(kernels_, rows, weight.rowLength()) {
  if (columns_ % kWovenRows != 0) weaveLastRows(lastRows_.emplace(wovenBytes_).data());
}

void IntegerProduct::round(const Matrix& x, size_t rows) {
  rows_ = rows;
  rounded_.round(x, rows);
}

void IntegerProduct::multiply(size_t first, size_t count, const Matrix& bias, const Matrix& out) const {
  forEachPiece(count, kMostTotals / kIntegerPanelColumns / rows_ * kIntegerPanelColumns,
               [&](size_t start, size_t columns) {
                 multiplyColumns(first + start, columns, bias.at(0, start), out.at(0, start));
               });
}

// Four rows of weights. Past the last, any will do.
const std::byte* IntegerProduct::wovenAt(size_t column) const {
  if (column >= columns_) column -= kWovenRows;
  if (lastRows_ && column + kWovenRows > columns_) return lastRows_->data();
  return offsetBy(weight_.storage()->data(), column / kWovenRows * wovenBytes_);
}

// Those that the tensor keeps as in a file, with rows of zeros.
void IntegerProduct::weaveLastRows(std::byte* woven) const {
  std::memset(woven, 0, wovenBytes_);
  for (size_t row = columns_ / kWovenRows * kWovenRows; row < columns_; ++row) {
    const std::byte* blocks = offsetBy(weight_.storage()->data(), row * (wovenBytes_ / kWovenRows));
    kernels::weaveRow(kernels_.weave, blocks, weight_.blocksInRow(), row % kWovenRows, woven);
  }
}

// At most kMostTotals results.
void IntegerProduct::multiplyColumns(size_t first, size_t count, const Matrix& givenBias,
                                     const Matrix& out) const {
  alignas(64) float bias[kMostTotals];
  alignas(64) float staged[kMostTotals];
  const size_t step = roundUp(count, kIntegerPanelColumns);
  std::fill_n(bias, step, 0.0F);
  if (givenBias.data != nullptr) copyMatrix(givenBias, Matrix::dense(bias, DType::kFloat32, step), 1, count);
  const bool inPlace =
      out.dtype == DType::kFloat32 && count % kIntegerPanelColumns == 0 && out.rowStep % 16 == 0;
  const Matrix totals = inPlace ? out : Matrix::dense(staged, DType::kFloat32, step);

  if (rows_ <= RoundedRows::kMostApart) {
    // One row uses each weight once, and gains from streams that are as long as can be.
    const size_t stretch =
        rows_ == 1 ? count : roundUp(divideUp(kStretchBytes, wovenBytes_), kernels::kRowStreams) * kWovenRows;
    forEachPiece(count, stretch, [&](size_t start, size_t columns) {
      for (size_t row = 0; row < rows_; ++row)
        multiplyDirectly(row, first + start, columns, bias + start, floatsOf(totals.at(row, start)));
    });
  } else {
    for (size_t column = 0; column < count; column += kIntegerPanelColumns)
      multiplyPanel(first + column, bias + column, totals.at(0, column));
  }
  if (!inPlace) copyMatrix(totals, out, rows_, count);
}

void IntegerProduct::multiplyDirectly(size_t row, size_t column, size_t count, const float* bias,
                                      float* totals) const {
  const auto multiplyFrom = [&](size_t at, size_t woven) {
    kernels_.multiplyRow(rounded_.apart(row), wovenAt(column + at), woven, weight_.blocksInRow(), bias + at,
                         totals + at);
  };
  multiplyFrom(0, count / kWovenRows);
  if (count % kWovenRows != 0) multiplyFrom(count / kWovenRows * kWovenRows, 1);
}

void IntegerProduct::multiplyPanel(size_t column, const float* bias, const Matrix& totals) const {
  const kernels::Grouping grouping = kernels_.grouping;
  const size_t blockGroups = facts(weight_.format()).values / grouping.length;
  const size_t fitting = kPanelBytes / (blockGroups * grouping.panelBytes());
  alignas(64) std::byte panel[kPanelBytes];
  // Packing reads in bursts too short for the processor to fetch ahead, so the tiles touch the next panel's
  // weights.
  const bool hasNext = column + (2 * kIntegerPanelColumns) <= columns_;
  const size_t groups = divideUp(rows_, kIntegerTileRows) * weight_.blocksInRow() * blockGroups;
  const size_t aheadStep = hasNext ? wovenBytes_ / groups : 0;
  const std::byte* ahead = wovenAt(hasNext ? column + kIntegerPanelColumns : column);
  forEachPiece(weight_.blocksInRow(), fitting, [&](size_t block, size_t blocks) {
    const size_t skipped = block * kWovenRows * kernels_.weave.bytes;
    for (size_t half = 0; half < 2; ++half)
      kernels_.pack(wovenAt(column + (half * kWovenRows)) + skipped, blocks, half, panel);
    forEachPiece(rows_, kIntegerTileRows, [&](size_t row, size_t height) {
      float* out = floatsOf(totals.at(row, 0));
      const size_t outStep = totals.rowStep / sizeof(float);
      kernels_.multiplyTile(grouping, {.activations = rounded_.tile(row, block * blockGroups),
                                       .panel = panel,
                                       .start = block == 0 ? bias : out,
                                       .startStep = block == 0 ? 0 : outStep,
                                       .out = out,
                                       .outStep = outStep,
                                       .height = height,
                                       .groups = blocks * blockGroups,
                                       .ahead = ahead,
                                       .aheadStep = aheadStep});
      ahead += 2 * blocks * blockGroups * aheadStep;
    });
  });
}

}  // namespace ht
