#pragma once

#include <cstddef>

#include "drivers/matrix.h"
#include "kernels/gemv.h"

namespace ht {

// `rows` rows from `row` on, and of each the `depth` values from `start` on.
struct RowRange {
  size_t row;
  size_t rows;
  size_t start;
  size_t depth;
};

// One factor of a matrix product, as rows that run along the summed axis. The driver asks for one range at a
// time, so the rows need never exist as a whole. Workers call these side by side.
class RowSource {
 public:
  // Where the rows lie as plain elements, which lets kernels read them in place. Null if they do not.
  [[nodiscard]] virtual const Matrix* matrix() const = 0;

  virtual void copy(const RowRange& range, const Matrix& to) const = 0;

  // These write values of `compute` as kernels::PackedProduct takes them on its left and on its right.
  // `spare` is working memory of kSpareBytes. By default the rows pass through it, by `copy`.
  virtual void packLeft(const RowRange& range, DType compute, std::byte* tiles, std::byte* spare) const;
  virtual void packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const;

  static constexpr size_t kSpareBytes = 256 << 10;

 protected:
  ~RowSource() = default;
};

// The rows of a matrix of any layout and dtype.
class MatrixRows final : public RowSource {
 public:
  explicit MatrixRows(const Matrix& matrix) : matrix_(matrix) {}

  [[nodiscard]] const Matrix* matrix() const override { return &matrix_; }
  void copy(const RowRange& range, const Matrix& to) const override;
  void packLeft(const RowRange& range, DType compute, std::byte* tiles, std::byte* spare) const override;
  void packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const override;

 private:
  Matrix matrix_;
};

// Whether the streaming kernels can read these rows where they lie.
inline bool canStream(const Matrix& rows) { return rows.hasContiguousRows() && storedOf(rows.dtype); }

// A range as the streaming kernels take it: in place if `inPlace`, or else widened into `buffer`.
kernels::StoredRows storedRows(const RowSource& source, const RowRange& range, bool inPlace, float* buffer);

// The same for the first `count` rows of a matrix.
inline kernels::StoredRows storedRows(const Matrix& rows, size_t count, size_t length, bool inPlace,
                                      float* buffer) {
  return storedRows(MatrixRows(rows), {0, count, 0, length}, inPlace, buffer);
}

}  // namespace ht
