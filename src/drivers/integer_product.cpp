#include "drivers/integer_product.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/parallel.h"
#include "drivers/blocks.h"
#include "kernels/blocks/integer_product.h"
#include "kernels/gemm.h"

namespace ht {
namespace {

using kernels::kIntegerPanelColumns;
using kernels::kIntegerTileRows;
using kernels::kWovenRows;

// A batch of rows is rounded once, and stays in the L2 cache while every panel of weights passes through L1.
constexpr size_t kBatchBytes = 256 << 10;
constexpr size_t kLeastBatchRows = 32;
constexpr size_t kMostBatchRows = 256;
constexpr size_t kPanelBytes = 14 << 10;
constexpr size_t kMostTotals = 8192;

// Up to this many rows each read the blocks directly, a stretch at a time, which the second finds in the
// cache. That overlaps the wait for memory with arithmetic, as packing does not.
constexpr size_t kMostDirectRows = 2;
constexpr size_t kStretchBytes = 64 << 10;

// Roughly, to read a weight and to multiply by one.
constexpr double kReadNanoseconds = 0.02;
constexpr double kMultiplyNanoseconds = 0.02;

class RoundedProduct {
 public:
  explicit RoundedProduct(const QuantizedProduct& product)
      : weight_(product.weight),
        kernels_(*codecOf(weight_.format()).integer),
        columns_(weight_.rowCount()),
        wovenBytes_(int64_t{kWovenRows} * kernels_.weave.bytes * weight_.blocksInRow()),
        rowBytes_(int64_t{weight_.rowLength() / kernels_.grouping.length} *
                  kernels_.grouping.activationBytes()),
        batchRows_(batchRowsFor(product.rows)),
        memory_((batchRows_ * rowBytes_) + (columns_ % kWovenRows != 0 ? wovenBytes_ : 0)) {
    weaveLastRows();
  }

  [[nodiscard]] size_t batchRows() const { return batchRows_; }

  void multiply(const QuantizedProduct& batch) const {
    bool isExtreme[kMostBatchRows];
    for (size_t row = 0; row < batch.rows; ++row) isExtreme[row] = !round(batch, row);

    const double cost = (kReadNanoseconds + (kMultiplyNanoseconds * batch.rows)) * weight_.size();
    const size_t parts = isWorthSharing(cost) ? 4 * threadCount() : 1;
    const size_t panels = std::min(divideUp(divideUp(columns_, parts), kIntegerPanelColumns),
                                   kMostTotals / kIntegerPanelColumns / batch.rows);
    const size_t width = panels * kIntegerPanelColumns;
    parallelFor(divideUp(columns_, width), cost, [&](size_t chunk, size_t /*thread*/) {
      multiplyColumns(batch, chunk * width, std::min(width, columns_ - (chunk * width)));
    });

    for (size_t row = 0; row < batch.rows; ++row) {
      if (!isExtreme[row]) continue;
      const size_t first = row;
      while (row < batch.rows && isExtreme[row]) ++row;
      multiplyDecoded(batch.part(first, row - first), DType::kFloat64);
    }
  }

 private:
  // Even batches of whole tiles.
  [[nodiscard]] size_t batchRowsFor(size_t rows) const {
    const auto most = std::clamp<size_t>(kBatchBytes / rowBytes_, kLeastBatchRows, kMostBatchRows);
    return std::min(rows,
                    divideUp(divideUp(rows, divideUp(rows, most)), kIntegerTileRows) * kIntegerTileRows);
  }

  [[nodiscard]] std::byte* tileAt(size_t row) const { return offsetBy(memory_.data(), row * rowBytes_); }

  // Four rows of weights. Past the last, any will do.
  [[nodiscard]] const std::byte* wovenAt(size_t column) const {
    if (column + kWovenRows <= columns_)
      return offsetBy(weight_.storage()->data(), column / kWovenRows * wovenBytes_);
    return column < columns_ ? tileAt(batchRows_) : wovenAt(column - kWovenRows);
  }

  // Those that the tensor keeps as in a file go after the activations, with rows of zeros.
  void weaveLastRows() const {
    const size_t count = columns_ % kWovenRows;
    if (count == 0) return;
    std::memset(tileAt(batchRows_), 0, wovenBytes_);
    for (size_t lane = 0; lane < count; ++lane) {
      const std::byte* row =
          offsetBy(weight_.storage()->data(), (columns_ - count + lane) * (wovenBytes_ / kWovenRows));
      kernels::weaveRow(kernels_.weave, row, weight_.blocksInRow(), lane, tileAt(batchRows_));
    }
  }

  // Tells whether the row suits the kernels.
  [[nodiscard]] bool round(const QuantizedProduct& batch, size_t row) const {
    const size_t height = batch.rows <= kMostDirectRows ? 1 : kIntegerTileRows;
    const size_t first = row / height * height;
    kernels::TileRow to{tileAt(first), std::min(height, batch.rows - first), row - first};
    uint32_t largest = 0;
    forEachPiece(weight_.rowLength(), kBlockSize, [&](size_t start, size_t count) {
      alignas(16) float buffer[kBlockSize];
      const float* values = stageRow(batch.x.at(row, start), count, DType::kFloat32, buffer);
      largest = std::max(largest, kernels_.round(kernels_.grouping, values, count, to));
      to.tile += to.height * (count / kernels_.grouping.length) * kernels_.grouping.activationBytes();
    });
    return largest == 0 || (largest >= std::bit_cast<uint32_t>(kernels::kLeastRounded) &&
                            largest <= std::bit_cast<uint32_t>(kernels::kGreatestRounded));
  }

  void multiplyColumns(const QuantizedProduct& batch, size_t first, size_t count) const {
    alignas(64) float totals[kMostTotals];
    const size_t step = divideUp(count, kIntegerPanelColumns) * kIntegerPanelColumns;
    const Matrix results = Matrix::dense(totals, DType::kFloat32, step);
    std::fill_n(totals, batch.rows * step, 0.0F);
    if (batch.bias.data != nullptr) copyMatrix(batch.bias.at(0, first), results, batch.rows, count);
    const size_t stretch = divideUp(kStretchBytes, 2 * wovenBytes_) * kIntegerPanelColumns;
    forEachPiece(count, stretch, [&](size_t start, size_t columns) {
      if (batch.rows <= kMostDirectRows) {
        for (size_t row = 0; row < batch.rows; ++row)
          multiplyDirectly(row, first + start, columns, totals + (row * step) + start);
        return;
      }
      // Packing alternates with arithmetic in bursts too short for the processor to fetch ahead.
      const size_t quarter = columns / kWovenRows * wovenBytes_ / 4;
      kernels::fetchRows(wovenAt(first + start), quarter, 4, quarter);
      for (size_t column = start; column < start + columns; column += kIntegerPanelColumns)
        multiplyPanel(batch.rows, first + column, totals + column, step);
    });
    copyMatrix(results, batch.out.at(0, first), batch.rows, count);
  }

  void multiplyDirectly(size_t row, size_t column, size_t count, float* totals) const {
    const size_t whole = count / kWovenRows * kWovenRows;
    const size_t blocks = weight_.blocksInRow();
    kernels_.multiplyRow(tileAt(row), wovenAt(column), whole / kWovenRows, blocks, totals);
    if (whole < count) kernels_.multiplyRow(tileAt(row), wovenAt(column + whole), 1, blocks, totals + whole);
  }

  void multiplyPanel(size_t rows, size_t column, float* totals, size_t totalsStep) const {
    const kernels::Grouping grouping = kernels_.grouping;
    const size_t blockValues = facts(weight_.format()).values;
    const size_t blockGroups = blockValues / grouping.length;
    alignas(64) std::byte panel[kPanelBytes];
    forEachPiece(
        weight_.blocksInRow(), kPanelBytes / (blockGroups * grouping.panelBytes()),
        [&](size_t block, size_t blocks) {
          for (size_t half = 0; half < 2; ++half)
            kernels_.pack(wovenAt(column + (half * kWovenRows)) + (block * kWovenRows * kernels_.weave.bytes),
                          blocks, half, panel);
          forEachPiece(rows, kIntegerTileRows, [&](size_t row, size_t height) {
            kernels_.multiplyTile(grouping, {.activations = tileAt(row) + (height * block * blockGroups *
                                                                           grouping.activationBytes()),
                                             .panel = panel,
                                             .totals = totals + (row * totalsStep),
                                             .totalsStep = totalsStep,
                                             .height = height,
                                             .groups = blocks * blockGroups});
          });
        });
  }

  const QuantizedTensor& weight_;
  const kernels::IntegerKernels& kernels_;
  size_t columns_;
  int64_t wovenBytes_;  // Of four rows of weights.
  int64_t rowBytes_;    // Of a row of rounded activations.
  size_t batchRows_;
  Scratch memory_;
};

}  // namespace

void multiplyRounded(const QuantizedProduct& product) {
  const RoundedProduct rounded(product);
  forEachPiece(product.rows, rounded.batchRows(),
               [&](size_t row, size_t rows) { rounded.multiply(product.part(row, rows)); });
}

}  // namespace ht
