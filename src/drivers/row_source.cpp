#include "drivers/row_source.h"

#include <algorithm>

#include "kernels/gemm.h"

namespace ht {
namespace {

// The rows pass through the upper half of `spare`.
void packCopies(const RowSource& source, decltype(&MatrixRows::packLeft) pack, const RowRange& range,
                DType compute, std::byte* packed, std::byte* spare) {
  constexpr size_t kStagedRows = 24;
  static_assert(kStagedRows % kernels::kTileRows == 0 && kStagedRows * 4 % kernels::kPanelBytes == 0 &&
                2 * kStagedRows * kernels::kDepthBytes <= RowSource::kSpareBytes);
  const Matrix staged = Matrix::dense(spare + (RowSource::kSpareBytes / 2), compute, range.depth);
  forEachPiece(range.rows, kStagedRows, [&](size_t row, size_t rows) {
    source.copy({range.row + row, rows, range.start, range.depth}, staged);
    (MatrixRows(staged).*pack)({0, rows, 0, range.depth}, compute, packed + (row * staged.rowStep), spare);
  });
}

}  // namespace

void RowSource::packLeft(const RowRange& range, DType compute, std::byte* tiles, std::byte* spare) const {
  packCopies(*this, &MatrixRows::packLeft, range, compute, tiles, spare);
}

void RowSource::packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const {
  packCopies(*this, &MatrixRows::packRight, range, compute, panels, spare);
}

void MatrixRows::copy(const RowRange& range, const Matrix& to) const {
  copyMatrix(matrix_.at(range.row, range.start), to, range.rows, range.depth);
}

void MatrixRows::packLeft(const RowRange& range, DType compute, std::byte* tiles, std::byte* spare) const {
  constexpr size_t kStagedRows = 48;
  static_assert(kStagedRows % kernels::kTileRows == 0 && kStagedRows * kernels::kDepthBytes <= kSpareBytes);
  const size_t bytes = byteSize(compute);
  const size_t depth = range.depth;
  forEachPiece(range.rows, kStagedRows, [&](size_t row, size_t count) {
    const Matrix rows = matrix_.at(range.row + row, range.start);
    Matrix source = rows;
    if (rows.dtype != compute || !rows.hasContiguousRows()) {
      source = Matrix::dense(spare, compute, depth);
      copyMatrix(rows, source, count, depth);
    }
    kernels::packLeft(source.data, source.rowStep, count, depth, bytes, tiles + (row * depth * bytes));
  });
}

// A panel holds the rows as its columns.
void MatrixRows::packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const {
  const Matrix right = matrix_.at(range.row, range.start).transposed();
  const size_t columns = range.rows;
  const size_t depth = range.depth;
  const size_t bytes = byteSize(compute);
  const size_t panelColumns = kernels::kPanelBytes / bytes;
  const size_t panelStep = kernels::kPanelBytes * depth;
  // Whatever lay in the unused lanes could be subnormal, and slow.
  if (columns % panelColumns != 0)
    std::fill_n(panels + (columns / panelColumns * panelStep), panelStep, std::byte{0});

  const bool isHalf = right.dtype == DType::kFloat16 || right.dtype == DType::kBFloat16;
  const bool isWhole = columns % panelColumns == 0 && depth % kernels::kGroupRuns == 0;
  if (isHalf && isWhole && compute == DType::kFloat32 && right.hasContiguousRows()) {
    for (size_t k = 0; k < depth; k += kernels::kGroupRuns) {
      kernels::widenGroups({.data = right.at(k, 0).data,
                            .stored = readAs(right.dtype),
                            .runStep = right.rowStep,
                            .groupStep = panelColumns * right.columnStep,
                            .count = columns / panelColumns},
                           reinterpret_cast<float*>(panels + (k * kernels::kPanelBytes)), panelStep);
    }
    return;
  }
  if (!liesCrosswise(right)) {
    Matrix rows = right;
    if (right.dtype != compute || !right.hasContiguousRows()) {
      rows = Matrix::dense(spare, compute, columns);
      copyMatrix(right, rows, depth, columns);
    }
    return kernels::packRight(rows.data, rows.rowStep, depth, columns * bytes, panels);
  }
  forEachPiece(columns, panelColumns, [&](size_t column, size_t width) {
    std::byte* panel = panels + (column * depth * bytes);
    const Matrix lines = right.at(0, column);
    if (lines.dtype == compute || width < panelColumns) {
      return copyMatrix(lines, Matrix::dense(panel, compute, panelColumns), depth, width);
    }
    // Narrow elements transpose in fewer steps.
    copyMatrix(lines, Matrix::dense(spare, lines.dtype, width), depth, width);
    convertRun(lines.dtype, spare, compute, panel, depth * width);
  });
}

kernels::StoredRows storedRows(const RowSource& source, const RowRange& range, bool inPlace, float* buffer) {
  const Matrix rows = inPlace ? source.matrix()->at(range.row, range.start)
                              : Matrix::dense(buffer, DType::kFloat32, range.depth);
  if (!inPlace) source.copy(range, rows);
  return {.data = rows.data,
          .stored = readAs(rows.dtype),
          .step = rows.rowStep,
          .count = range.rows,
          .length = range.depth};
}

}  // namespace ht
