#include "drivers/block_rows.h"

#include "drivers/blocks.h"

namespace ht {

// `to` has contiguous rows.
void BlockRows::copy(const RowRange& range, const Matrix& to) const {
  for (size_t row = 0; row < range.rows; ++row) {
    const size_t start = ((range.row + row) * blocks_.rowLength()) + range.start;
    decodeRange(blocks_, start, range.depth, to.dtype, to.at(row, 0).data);
  }
}

}  // namespace ht
