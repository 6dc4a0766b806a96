#include "drivers/patch_rows.h"

#include "kernels/gemm.h"

namespace ht {

using kernels::kPatchLanes;

void PatchRows::copy(const RowRange& range, const Matrix& to) const {
  constexpr size_t kTerms = 512;
  alignas(16) std::byte gathered[kTerms * kPatchLanes * 8];
  const Matrix rows = Matrix::dense(gathered, dtype_, kPatchLanes).transposed();
  forEachPiece(range.rows, kPatchLanes, [&](size_t row, size_t count) {
    forEachPiece(range.depth, kTerms, [&](size_t term, size_t terms) {
      kernels::gatherPatches(patches_, range.row + row, count, range.start + term, terms, gathered);
      copyMatrix(rows, to.at(row, term), count, terms);
    });
  });
}

void PatchRows::packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const {
  static_assert(kPatchLanes * sizeof(float) == kernels::kPanelBytes);
  const size_t lanes = kernels::kPanelBytes / byteSize(compute);
  const bool direct = dtype_ == compute && lanes == kPatchLanes;
  forEachPiece(range.rows, kPatchLanes, [&](size_t row, size_t count) {
    const auto panel = [&](size_t lane) { return panels + ((row + lane) * range.depth * byteSize(compute)); };
    kernels::gatherPatches(patches_, range.row + row, count, range.start, range.depth,
                           direct ? panel(0) : spare);
    for (size_t lane = 0; !direct && lane < count; lane += lanes) {
      copyMatrix(Matrix::dense(spare, dtype_, kPatchLanes).at(0, lane),
                 Matrix::dense(panel(lane), compute, lanes), range.depth, lanes);
    }
  });
}

}  // namespace ht
