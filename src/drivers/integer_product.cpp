#include "drivers/integer_product.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

#include "base/parallel.h"
#include "drivers/blocks.h"
#include "drivers/rounded_rows.h"
#include "kernels/blocks/integer_product.h"
#include "kernels/gemm.h"

namespace ht {
namespace {

using kernels::kIntegerPanelColumns;
using kernels::kIntegerTileRows;
using kernels::kWovenRows;

constexpr size_t kPanelBytes = 14 << 10;
constexpr size_t kMostTotals = 8192;

// The weights come from memory this much at a time, and then from the cache.
constexpr size_t kStretchBytes = 64 << 10;

// Roughly, to read a weight and to multiply by one.
constexpr double kReadNanoseconds = 0.02;
constexpr double kMultiplyNanoseconds = 0.02;

float* floatsOf(const Matrix& matrix) { return reinterpret_cast<float*>(matrix.data); }

// A row of the weights is a column of the result.
class IntegerProduct {
 public:
  explicit IntegerProduct(const QuantizedProduct& product)
      : weight_(product.weight),
        kernels_(*codecOf(weight_.format()).integer),
        columns_(weight_.rowCount()),
        wovenBytes_(int64_t{kWovenRows} * kernels_.weave.bytes * weight_.blocksInRow()),
        rounded_(kernels_, product.rows, weight_.rowLength()) {
    if (columns_ % kWovenRows != 0) weaveLastRows(lastRows_.emplace(wovenBytes_).data());
  }

  [[nodiscard]] size_t batchRows() const { return rounded_.capacity(); }

  void multiply(const QuantizedProduct& batch) {
    rounded_.round(batch.x, batch.rows);
    const double cost = (kReadNanoseconds + (kMultiplyNanoseconds * batch.rows)) * weight_.size();
    const size_t parts = isWorthSharing(cost) ? 4 * threadCount() : 1;
    const size_t panels = std::min(divideUp(divideUp(columns_, parts), kIntegerPanelColumns),
                                   kMostTotals / kIntegerPanelColumns / batch.rows);
    const size_t width = panels * kIntegerPanelColumns;
    parallelFor(divideUp(columns_, width), cost, [&](size_t chunk, size_t /*thread*/) {
      multiplyColumns(batch, chunk * width, std::min(width, columns_ - (chunk * width)));
    });

    for (size_t row = 0; row < batch.rows; ++row) {
      const size_t first = row;
      while (row < batch.rows && rounded_.isExtreme(row)) ++row;
      if (row > first) multiplyDecoded(batch.part(first, row - first), DType::kFloat64);
    }
  }

 private:
  // Four rows of weights. Past the last, any will do.
  [[nodiscard]] const std::byte* wovenAt(size_t column) const {
    if (column >= columns_) column -= kWovenRows;
    if (lastRows_ && column + kWovenRows > columns_) return lastRows_->data();
    return offsetBy(weight_.storage()->data(), column / kWovenRows * wovenBytes_);
  }

  // Those that the tensor keeps as in a file, with rows of zeros.
  void weaveLastRows(std::byte* woven) const {
    std::memset(woven, 0, wovenBytes_);
    for (size_t row = columns_ / kWovenRows * kWovenRows; row < columns_; ++row) {
      const std::byte* blocks = offsetBy(weight_.storage()->data(), row * (wovenBytes_ / kWovenRows));
      kernels::weaveRow(kernels_.weave, blocks, weight_.blocksInRow(), row % kWovenRows, woven);
    }
  }

  void multiplyColumns(const QuantizedProduct& batch, size_t first, size_t count) const {
    alignas(64) float bias[kMostTotals];
    alignas(64) float staged[kMostTotals];
    const size_t step = divideUp(count, kIntegerPanelColumns) * kIntegerPanelColumns;
    std::fill_n(bias, step, 0.0F);
    if (batch.bias.data != nullptr) copyMatrix(batch.bias.at(0, first), Matrix::dense(bias, DType::kFloat32, step), 1, count);
    const bool inPlace = batch.out.dtype == DType::kFloat32 && columns_ % kIntegerPanelColumns == 0;
    const Matrix totals = inPlace ? batch.out.at(0, first) : Matrix::dense(staged, DType::kFloat32, step);

    const size_t stretch = divideUp(kStretchBytes, 2 * wovenBytes_) * kIntegerPanelColumns;
    forEachPiece(count, stretch, [&](size_t start, size_t columns) {
      if (batch.rows <= RoundedRows::kMostApart) {
        for (size_t row = 0; row < batch.rows; ++row)
          multiplyDirectly(row, first + start, columns, bias + start, floatsOf(totals.at(row, start)));
        return;
      }
      // Packing alternates with arithmetic, in bursts too short for the processor to fetch ahead.
      const size_t quarter = columns / kWovenRows * wovenBytes_ / 4;
      kernels::fetchRows(wovenAt(first + start), quarter, 4, quarter);
      for (size_t column = start; column < start + columns; column += kIntegerPanelColumns)
        multiplyPanel(batch.rows, first + column, bias + column, totals.at(0, column));
    });
    if (!inPlace) copyMatrix(totals, batch.out.at(0, first), batch.rows, count);
  }

  void multiplyDirectly(size_t row, size_t column, size_t count, const float* bias, float* totals) const {
    const auto multiplyFrom = [&](size_t at, size_t woven) {
      kernels_.multiplyRow(rounded_.apart(row), wovenAt(column + at), woven, weight_.blocksInRow(), bias + at, totals + at);
    };
    multiplyFrom(0, count / kWovenRows);
    if (count % kWovenRows != 0) multiplyFrom(count / kWovenRows * kWovenRows, 1);
  }

  void multiplyPanel(size_t rows, size_t column, const float* bias, const Matrix& totals) const {
    const kernels::Grouping grouping = kernels_.grouping;
    const size_t blockGroups = facts(weight_.format()).values / grouping.length;
    const size_t fitting = kPanelBytes / (blockGroups * grouping.panelBytes());
    alignas(64) std::byte panel[kPanelBytes];
    forEachPiece(weight_.blocksInRow(), fitting, [&](size_t block, size_t blocks) {
      const size_t skipped = block * kWovenRows * kernels_.weave.bytes;
      for (size_t half = 0; half < 2; ++half)
        kernels_.pack(wovenAt(column + (half * kWovenRows)) + skipped, blocks, half, panel);
      forEachPiece(rows, kIntegerTileRows, [&](size_t row, size_t height) {
        float* out = floatsOf(totals.at(row, 0));
        const size_t outStep = totals.rowStep / sizeof(float);
        kernels_.multiplyTile(grouping, {.activations = rounded_.tile(row, block * blockGroups),
                                         .panel = panel,
                                         .start = block == 0 ? bias : out, .startStep = block == 0 ? 0 : outStep, .out = out, .outStep = outStep,
                                         .height = height,
                                         .groups = blocks * blockGroups});
      });
    });
  }

  const QuantizedTensor& weight_;
  const kernels::IntegerKernels& kernels_;
  size_t columns_;
  int64_t wovenBytes_;  // Of four rows of weights.
  RoundedRows rounded_;
  std::optional<Scratch> lastRows_;
};

}  // namespace

void multiplyRounded(const QuantizedProduct& product) {
  IntegerProduct batches(product);
  forEachPiece(product.rows, batches.batchRows(),
               [&](size_t row, size_t rows) { batches.multiply(product.part(row, rows)); });
}

}  // namespace ht
