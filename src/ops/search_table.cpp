#include "ops/search_table.h"

#include <algorithm>

#include "drivers/blocks.h"
#include "drivers/row_source.h"

namespace ht {

size_t SearchTable::bufferRows() const {
  constexpr size_t kCachedElements = 32768;
  return std::clamp<size_t>(kCachedElements / std::max<size_t>(length_, 1), 1, RowSet::kMostRows);
}

bool SearchTable::streams() const { return matrix() != nullptr && canStream(*matrix()); }

DType SearchTable::stagedDType() const { return storedOf(dtype_) ? dtype_ : DType::kFloat32; }

kernels::StoredRows SearchTable::stage(const RowSet& rows, float* buffer) const {
  const kernels::Stored stored = readAs(dtype_);
  if (streams()) {
    const Matrix first = matrix()->at(rows.first, 0);
    return {first.data, stored, first.rowStep, rows.count, length_, rows.picks};
  }
  const Matrix staged = Matrix::dense(buffer, stagedDType(), length_);
  for (size_t start = 0, end = 0; start < rows.count && length_ > 0; start = end) {
    while (end < rows.count && rows[end] - rows[start] == end - start) ++end;
    const Matrix to = staged.at(start, 0);
    const Matrix from = read(rows[start], end - start, reinterpret_cast<float*>(to.data));
    if (from.data != to.data) copyMatrix(from, to, end - start, length_);
  }
  return {staged.data, stored, staged.rowStep, rows.count, length_};
}

Matrix QuantizedTable::read(size_t first, size_t rows, float* buffer) const {
  if (length() > 0) decodeRange(rows_, first * length(), rows * length(), DType::kFloat32, buffer);
  return Matrix::dense(buffer, DType::kFloat32, length());
}

}  // namespace ht
