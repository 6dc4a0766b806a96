#include "drivers/block_rows.h"

#include "drivers/blocks.h"
#include "kernels/gemm.h"

namespace ht {

// `to` has contiguous rows.
void BlockRows::copy(const RowRange& range, const Matrix& to) const {
  for (size_t row = 0; row < range.rows; ++row) {
    const size_t start = ((range.row + row) * blocks_.rowLength()) + range.start;
    decodeRange(blocks_, start, range.depth, to.dtype, to.at(row, 0).data);
  }
}

void BlockRows::packLeft(const RowRange& range, DType compute, std::byte* tiles, std::byte* spare) const {
  packDecoded(&MatrixRows::packLeft, range, compute, tiles, spare);
}

void BlockRows::packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const {
  packDecoded(&MatrixRows::packRight, range, compute, panels, spare);
}

// The rows pass through the upper half of `spare`.
void BlockRows::packDecoded(Pack pack, const RowRange& range, DType compute, std::byte* packed,
                            std::byte* spare) const {
  constexpr size_t kStagedRows = 24;
  static_assert(kStagedRows % kernels::kTileRows == 0 && kStagedRows * 4 % kernels::kPanelBytes == 0 &&
                2 * kStagedRows * kernels::kDepthBytes <= kSpareBytes);
  const Matrix staged = Matrix::dense(spare + (kSpareBytes / 2), compute, range.depth);
  forEachPiece(range.rows, kStagedRows, [&](size_t row, size_t rows) {
    copy({range.row + row, rows, range.start, range.depth}, staged);
    (MatrixRows(staged).*pack)({0, rows, 0, range.depth}, compute, packed + (row * staged.rowStep), spare);
  });
}

}  // namespace ht
