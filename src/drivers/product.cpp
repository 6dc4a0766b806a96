#include "drivers/product.h"

#include <algorithm>
#include <vector>

#include "base/heap.h"
#include "base/parallel.h"
#include "drivers/short_product.h"
#include "drivers/streamed_product.h"
#include "kernels/gemm.h"
#include "kernels/reduce.h"

namespace ht {
namespace {

constexpr size_t kMostBandedRows = 48;
constexpr size_t kMostNarrowBandedRows = 32;
constexpr size_t kBandColumns = 1024;
constexpr size_t kBandDepthBytes = 256;

// Blocks are added one after another, and beyond this many terms their chain would be too long.
constexpr size_t kLongestStretch = 16384;

// Working memory for one thread. Only the parts that a product needs are ever touched.
struct alignas(64) Workspace {
  struct Packed {
    std::byte left[kBlockRows * kernels::kDepthBytes];
    std::byte right[kBandColumns * kBandDepthBytes];
    std::byte spare[RowSource::kSpareBytes];
    std::byte bias[kBandColumns * 8];
    std::byte totals[kBlockRows * kBlockColumns * 8];
    static_assert(sizeof(spare) >= sizeof(right));
  };
  union {
    Packed packed;
    StreamedSpace streamed;
    ShortSpace batch;
  };

  // For a deep product: the sums of one stretch of its terms, and of all so far.
  static constexpr size_t kDeepRows = kBlockRows / 2;
  static constexpr size_t kDeepResults = kDeepRows * 192;
  std::byte stretch[kDeepResults * 8];
  std::byte stretches[kDeepResults * 8];
};

// One for each thread.
constinit std::vector<Scratch> workspaces;

struct Blocking {
  size_t columns;
  size_t packedColumns;
  size_t depthBytes;
};

constexpr Blocking kBlocks{kBlockColumns, kPackedColumns, kernels::kDepthBytes};
constexpr Blocking kBands{kBandColumns, kBandColumns, kBandDepthBytes};

// The left block stays in the L2 cache while panels pass through L1.
void multiplyBlock(const Product& product, const Blocking& blocking, Workspace::Packed& space) {
  const DType compute = product.compute;
  const size_t bytes = byteSize(compute);
  const bool direct = product.out.dtype == compute && product.out.hasContiguousRows();
  const Matrix totals = direct ? product.out : Matrix::dense(space.totals, compute, product.columns);
  const bool isOneRow = product.bias.rowStep == 0;
  const Matrix bias = isOneRow ? Matrix{space.bias, compute, 0, bytes} : totals;
  copyBias(product, bias, isOneRow ? 1 : product.rows);

  const size_t piece = evenPiece(product.depth, blocking.depthBytes / bytes, 16);
  const size_t chain = isFloat(compute) ? evenPiece(piece, kernels::longestChain(product.depth), 1) : piece;
  forEachPiece(product.depth, piece, [&](size_t k, size_t depth) {
    const size_t term = product.firstTerm + k;
    product.left.packLeft({product.firstLeft, product.rows, term, depth}, compute, space.left, space.spare);
    const Matrix& start = k == 0 ? bias : totals;
    forEachPiece(product.columns, blocking.packedColumns, [&](size_t column, size_t columns) {
      if (&blocking == &kBands) {
        const Matrix band = product.right.matrix()->at(product.firstRight + column, term);
        kernels::fetchRows(band.data, band.columnStep, depth, columns * band.rowStep);
      }
      product.right.packRight({product.firstRight + column, columns, term, depth}, compute, space.right,
                              space.spare);
      forType(kernels::kMultiplyPacked, compute)({.left = space.left,
                                                  .right = space.right,
                                                  .start = start.at(0, column).data,
                                                  .startStep = start.rowStep,
                                                  .out = totals.at(0, column).data,
                                                  .outStep = totals.rowStep,
                                                  .rows = product.rows,
                                                  .columns = columns,
                                                  .depth = depth,
                                                  .chain = chain});
    });
  });
  if (!direct) copyMatrix(totals, product.out, product.rows, product.columns);
}

void multiplyStretch(const Product& product, Method method, Workspace& workspace) {
  if (method == Method::kStreamed) {
    return forEachPiece(product.columns, StreamedSpace::kColumns, [&](size_t column, size_t columns) {
      multiplyStreamed(product.part(0, column, product.rows, columns), workspace.streamed);
    });
  }
  if (method == Method::kShort) {
    const size_t width = evenPiece(product.columns, ShortSpace::kColumns, kPackedColumns);
    return forEachPiece(product.columns, width, [&](size_t column, size_t columns) {
      multiplyShort(product.part(0, column, product.rows, columns), workspace.batch);
    });
  }
  const Blocking& blocking = method == Method::kBanded ? kBands : kBlocks;
  const size_t height = evenPiece(product.rows, kBlockRows, kernels::kTileRows);
  const size_t width = evenPiece(product.columns, blocking.columns, kPackedColumns);
  forEachPiece(product.rows, height, [&](size_t row, size_t rows) {
    forEachPiece(product.columns, width, [&](size_t column, size_t columns) {
      multiplyBlock(product.part(row, column, rows, columns), blocking, workspace.packed);
    });
  });
}

// At most kDeepResults results.
void multiplyDeep(const Product& product, Method method, Workspace& workspace) {
  const Matrix totals = Matrix::dense(workspace.stretches, product.compute, product.columns);
  copyBias(product, totals, product.rows);
  Product stretch = product;
  stretch.out = Matrix::dense(workspace.stretch, product.compute, product.columns);
  stretch.bias = {};
  const size_t longest = std::max(kLongestStretch, kernels::longestChain(product.depth));
  forEachPiece(product.depth, longest, [&](size_t done, size_t depth) {
    stretch.firstTerm = product.firstTerm + done;
    stretch.depth = depth;
    multiplyStretch(stretch, method, workspace);
    forType(kernels::kSum, product.compute)
        .combine(totals.data, workspace.stretch, product.rows * product.columns);
  });
  copyMatrix(totals, product.out, product.rows, product.columns);
}

}  // namespace

void copyBias(const Product& product, const Matrix& to, size_t rows) {
  uint64_t zero = 0;
  const Matrix none{reinterpret_cast<std::byte*>(&zero), product.compute, 0, 0};
  copyMatrix(product.bias.data != nullptr ? product.bias : none, to, rows, product.columns);
}

void reserveWorkspaces() {
  while (workspaces.size() < threadCount()) workspaces.emplace_back(sizeof(Workspace));
}

Method methodFor(const Product& product) {
  const bool isFloat32 = product.compute == DType::kFloat32;
  if (isFloat32 && suitsShort(product)) return Method::kShort;
  const Matrix* right = product.right.matrix();
  const bool isBand =
      right != nullptr && right->transposed().hasContiguousRows() && product.columns > kPackedColumns &&
      product.rows <= (product.columns >= kBlockColumns ? kMostBandedRows : kMostNarrowBandedRows);
  // Streaming decodes again for each row, and float16 takes the longest.
  const size_t mostStreamed = isBand && right->dtype == DType::kFloat16 ? 4 : kMostStreamedRows;
  if (isFloat32 && product.rows <= mostStreamed) return Method::kStreamed;
  return isBand ? Method::kBanded : Method::kPacked;
}

void multiply(const Product& product, Method method, size_t thread) {
  Workspace& workspace = *workspaces[thread].data<Workspace>();
  if (product.depth <= kLongestStretch || !isFloat(product.compute))
    return multiplyStretch(product, method, workspace);
  const size_t height = evenPiece(product.rows, Workspace::kDeepRows, kernels::kTileRows);
  const size_t width = Workspace::kDeepResults / height / kPackedColumns * kPackedColumns;
  forEachPiece(product.rows, height, [&](size_t row, size_t rows) {
    forEachPiece(product.columns, width, [&](size_t column, size_t columns) {
      multiplyDeep(product.part(row, column, rows, columns), method, workspace);
    });
  });
}

}  // namespace ht
