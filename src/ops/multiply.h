#pragma once

#include <cstddef>
#include <cstdint>

#include "base/heap.h"
#include "kernels/gemm.h"
#include "kernels/gemv.h"
#include "ops/matrix.h"

// One thread's share of a matrix product, for any layouts and dtypes. matmul, linear, search and attention
// all come here.
namespace ht {

// out = left * right + bias, as [rows, depth] * [depth, columns]. None of the three sizes is 0.
struct Product {
  Matrix left;
  Matrix right;
  Matrix out;
  Matrix bias{};  // One row; null data is none.
  DType compute = DType::kFloat32;
  size_t rows = 0;
  size_t columns = 0;
  size_t depth = 0;

  [[nodiscard]] Product part(size_t row, size_t column, size_t partRows, size_t partColumns) const {
    return {left.at(row, 0),
            right.at(0, column),
            out.at(row, column),
            bias.at(0, column),
            compute,
            partRows,
            partColumns,
            depth};
  }
};

// Packing pays only if each packed value is used several times. With few rows, `right` is streamed as stored.
// With some more, reading it still takes much of the time, so it is packed in shallow bands that prefetch
// well.
enum class Method : uint8_t { kStreamed, kBanded, kPacked };

// Choose once for a whole product: they round differently, while any split under one gives the same bits.
Method methodFor(const Product& product);

inline constexpr size_t kMostStreamedRows = 6;
inline constexpr size_t kMostBandedRows = 48;
inline constexpr size_t kBandColumns = 1024;
inline constexpr size_t kBandDepthBytes = 256;
inline constexpr size_t kBlockRows = 264;  // Whole tiles in either binary.
inline constexpr size_t kBlockColumns = 512;

// Working memory for one thread. Only the parts that a product needs are ever touched.
struct alignas(64) Workspace {
  static constexpr size_t kPackedColumns = 64;
  static constexpr size_t kStreamedDepth = 8192;
  static constexpr size_t kStreamedColumns = 4096;

  struct Packed {
    std::byte left[kBlockRows * kernels::kDepthBytes];
    std::byte right[kBandColumns * kBandDepthBytes];
    std::byte widened[kBandColumns * kBandDepthBytes];
    std::byte bias[kBandColumns * 8];
    std::byte totals[kBlockRows * kBlockColumns * 8];
  };
  struct Streamed {
    float left[kMostStreamedRows][kStreamedDepth];
    float widened[4 * kStreamedDepth];
    float partial[kStreamedColumns];
    float totals[kMostStreamedRows][kStreamedColumns];
  };
  union {
    Packed packed;
    Streamed streamed;
  };
};

// One Workspace per thread.
Scratch allocateWorkspaces();

void multiply(const Product& product, Method method, Workspace& workspace);

// The first `count` rows as the streaming kernels take them: in place if they lie as `stored`, or else
// widened into `buffer`.
kernels::StoredRows storedRows(const Matrix& rows, size_t count, size_t length, bool inPlace, float* buffer);

// Whether the streaming kernels can read these rows where they lie.
inline bool canStream(const Matrix& rows) { return rows.hasContiguousRows() && storedOf(rows.dtype); }

}  // namespace ht
