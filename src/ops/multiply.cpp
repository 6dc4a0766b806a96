#include "ops/multiply.h"

#include <algorithm>

#include "base/parallel.h"
#include "kernels/reduce.h"

namespace ht {
namespace {

void copyBias(const Product& product, const Matrix& to, size_t rows) {
  uint64_t zero = 0;
  const Matrix none{reinterpret_cast<std::byte*>(&zero), product.compute, 0, 0};
  copyMatrix(product.bias.data != nullptr ? product.bias : none, to, rows, product.columns);
}

// Equal pieces of at most `limit`, so that none is left too short to be efficient.
size_t evenPiece(size_t count, size_t limit, size_t multiple) {
  return divideUp(divideUp(count, divideUp(count, limit)), multiple) * multiple;
}

// Into panels of kPanelBytes by `depth`, widening on the way.
void packRight(const Matrix& right, size_t depth, size_t columns, DType compute, Workspace::Packed& space) {
  const size_t bytes = byteSize(compute);
  const size_t panelColumns = kernels::kPanelBytes / bytes;
  const size_t panelStep = kernels::kPanelBytes * depth;
  // Whatever lay in the unused lanes could be subnormal, and slow.
  if (columns % panelColumns != 0)
    std::fill_n(space.right + (columns / panelColumns * panelStep), panelStep, std::byte{0});

  if (!liesCrosswise(right)) {
    Matrix rows = right;
    if (right.dtype != compute || !right.hasContiguousRows()) {
      rows = Matrix::dense(space.widened, compute, columns);
      copyMatrix(right, rows, depth, columns);
    }
    return kernels::packRight(rows.data, rows.rowStep, depth, columns * bytes, space.right);
  }
  forEachPiece(columns, panelColumns, [&](size_t column, size_t width) {
    std::byte* panel = space.right + (column * depth * bytes);
    const Matrix lines = right.at(0, column);
    if (lines.dtype == compute || width < panelColumns) {
      return copyMatrix(lines, Matrix::dense(panel, compute, panelColumns), depth, width);
    }
    // Narrow elements transpose in fewer steps.
    copyMatrix(lines, Matrix::dense(space.widened, lines.dtype, width), depth, width);
    convertRun(lines.dtype, space.widened, compute, panel, depth * width);
  });
}

void packLeft(const Matrix& left, size_t rows, size_t depth, DType compute, Workspace::Packed& space) {
  constexpr size_t kStagedRows = 48;
  static_assert(kStagedRows % kernels::kTileRows == 0);
  const size_t bytes = byteSize(compute);
  forEachPiece(rows, kStagedRows, [&](size_t row, size_t count) {
    Matrix source = left.at(row, 0);
    if (left.dtype != compute || !left.hasContiguousRows()) {
      source = Matrix::dense(space.widened, compute, depth);
      copyMatrix(left.at(row, 0), source, count, depth);
    }
    kernels::packLeft(source.data, source.rowStep, count, depth, bytes, space.left + (row * depth * bytes));
  });
}

struct Blocking {
  size_t columns;
  size_t packedColumns;
  size_t depthBytes;
};

constexpr Blocking kBlocks{kBlockColumns, Workspace::kPackedColumns, kernels::kDepthBytes};
constexpr Blocking kBands{kBandColumns, kBandColumns, kBandDepthBytes};

// The left block stays in the L2 cache while panels pass through L1.
void multiplyBlock(const Product& product, const Blocking& blocking, Workspace::Packed& space) {
  const DType compute = product.compute;
  const size_t bytes = byteSize(compute);
  const bool direct = product.out.dtype == compute && product.out.hasContiguousRows();
  const Matrix totals = direct ? product.out : Matrix::dense(space.totals, compute, product.columns);
  const Matrix bias{space.bias, compute, 0, bytes};
  copyBias(product, bias, 1);

  const size_t piece = evenPiece(product.depth, blocking.depthBytes / bytes, 16);
  forEachPiece(product.depth, piece, [&](size_t k, size_t depth) {
    packLeft(product.left.at(0, k), product.rows, depth, compute, space);
    const Matrix& start = k == 0 ? bias : totals;
    forEachPiece(product.columns, blocking.packedColumns, [&](size_t column, size_t columns) {
      packRight(product.right.at(k, column), depth, columns, compute, space);
      forType(kernels::kMultiplyPacked, compute)({.left = space.left,
                                                  .right = space.right,
                                                  .start = start.at(0, column).data,
                                                  .startStep = start.rowStep,
                                                  .out = totals.at(0, column).data,
                                                  .outStep = totals.rowStep,
                                                  .rows = product.rows,
                                                  .columns = columns,
                                                  .depth = depth});
    });
  });
  if (!direct) copyMatrix(totals, product.out, product.rows, product.columns);
}

void addTo(float* totals, const float* values, size_t count) {
  forType(kernels::kSum, DType::kFloat32).combine(totals, values, count);
}

// With several left rows, the right ones are taken in groups that stay in the cache between them.
constexpr size_t kCachedElements = 32768;

// Each result is a dot product with one column of `right`, which lies along memory.
void streamDots(const Product& product, size_t k, size_t depth, bool inPlace, Workspace::Streamed& space) {
  const Matrix lines = product.right.at(k, 0).transposed();
  const kernels::Stored stored = inPlace ? readAs(lines.dtype) : kernels::Stored::kFloat32;
  for (size_t row = 0; row < product.rows; ++row) {
    kernels::prepareQuery(space.left[row], depth, stored, kernels::Measure::kDot, space.left[row]);
  }
  // The kernels take 3, 4 or 6 at a time.
  const size_t cached = kCachedElements / depth;
  const size_t group = !inPlace ? cached : product.rows == 1 ? product.columns : divideUp(cached, 12) * 12;
  forEachPiece(product.columns, group, [&](size_t column, size_t count) {
    const kernels::StoredRows rows = storedRows(lines.at(column, 0), count, depth, inPlace, space.widened);
    for (size_t row = 0; row < product.rows; ++row) {
      kernels::measureRows(rows, space.left[row], kernels::Measure::kDot, space.partial, nullptr);
      addTo(space.totals[row] + column, space.partial, count);
    }
  });
}

// The results are a weighted sum of the rows of `right`, which lie along memory.
void streamSums(const Product& product, size_t k, size_t depth, bool inPlace, Workspace::Streamed& space) {
  // The groups fix the order of the sum, so their size cannot depend on how the columns were split.
  const size_t group = inPlace ? 64 : std::size(space.widened) / Workspace::kStreamedColumns;
  forEachPiece(depth, group, [&](size_t first, size_t count) {
    const kernels::StoredRows rows =
        storedRows(product.right.at(k + first, 0), count, product.columns, inPlace, space.widened);
    for (size_t row = 0; row < product.rows; ++row) {
      kernels::combineRows(rows, space.left[row] + first, space.partial);
      addTo(space.totals[row], space.partial, product.columns);
    }
  });
}

// At most kMostStreamedRows by kStreamedColumns.
void multiplyStreamed(const Product& product, Workspace::Streamed& space) {
  static_assert(kCachedElements <= sizeof(space.widened) / sizeof(float));
  const Matrix totals = Matrix::dense(space.totals, DType::kFloat32, Workspace::kStreamedColumns);
  copyBias(product, totals, product.rows);
  const bool sums = product.right.hasContiguousRows() && product.right.rowStep != product.right.columnStep;
  forEachPiece(product.depth, Workspace::kStreamedDepth, [&](size_t k, size_t depth) {
    copyMatrix(product.left.at(0, k), Matrix::dense(space.left, DType::kFloat32, Workspace::kStreamedDepth),
               product.rows, depth);
    bool inPlace = canStream(sums ? product.right : product.right.transposed());
    for (size_t row = 0; inPlace && row < product.rows; ++row) {
      inPlace = kernels::suitsStored(space.left[row], depth, readAs(product.right.dtype));
    }
    (sums ? streamSums : streamDots)(product, k, depth, inPlace, space);
  });
  copyMatrix(totals, product.out, product.rows, product.columns);
}

}  // namespace

Scratch allocateWorkspaces() { return Scratch(static_cast<int64_t>(sizeof(Workspace) * threadCount())); }

kernels::StoredRows storedRows(const Matrix& rows, size_t count, size_t length, bool inPlace, float* buffer) {
  const Matrix source = inPlace ? rows : Matrix::dense(buffer, DType::kFloat32, length);
  if (!inPlace) copyMatrix(rows, source, count, length);
  return {.data = source.data,
          .stored = readAs(source.dtype),
          .step = source.rowStep,
          .count = count,
          .length = length};
}

Method methodFor(const Product& product) {
  if (product.compute == DType::kFloat32 && product.rows <= kMostStreamedRows) return Method::kStreamed;
  const bool isBand = product.rows <= kMostBandedRows && product.columns >= kBlockColumns &&
                      product.right.hasContiguousRows();
  return isBand ? Method::kBanded : Method::kPacked;
}

void multiply(const Product& product, Method method, Workspace& workspace) {
  if (method == Method::kStreamed) {
    return forEachPiece(product.columns, Workspace::kStreamedColumns, [&](size_t column, size_t columns) {
      multiplyStreamed(product.part(0, column, product.rows, columns), workspace.streamed);
    });
  }
  const Blocking& blocking = method == Method::kBanded ? kBands : kBlocks;
  const size_t height = evenPiece(product.rows, kBlockRows, kernels::kTileRows);
  const size_t width = evenPiece(product.columns, blocking.columns, Workspace::kPackedColumns);
  forEachPiece(product.rows, height, [&](size_t row, size_t rows) {
    forEachPiece(product.columns, width, [&](size_t column, size_t columns) {
      multiplyBlock(product.part(row, column, rows, columns), blocking, workspace.packed);
    });
  });
}

}  // namespace ht
