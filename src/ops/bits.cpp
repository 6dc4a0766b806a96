#include "ops/bits.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "drivers/lines.h"
#include "kernels/bits.h"
#include "tensor/views.h"

namespace ht {
namespace {

constexpr size_t kPieceBytes = kBlockSize;

// As in NumPy, rank 0 counts as one line.
Tensor asLines(const Tensor& x) { return x.rank() == 0 ? expandDims(x, 0) : x; }

Tensor bytesFor(const Tensor& lines, int64_t length) {
  Dims shape = lines.shape();
  shape.back() = length;
  return {DType::kUint8, std::move(shape)};
}

}  // namespace

Tensor packBits(const Tensor& x) {
  if (!isInteger(x.dtype()) && x.dtype() != DType::kBool) {
    fail(ErrorCode::kDType, {"needs bool or integers, got ", name(x.dtype()), " ", x.shape(),
                             "; for the signs of floats, pack x.greater(0)"});
  }
  const Tensor lines = asLines(x);
  const auto bits = static_cast<size_t>(lines.shape().back());
  Tensor out = bytesFor(lines, (lines.shape().back() + 7) / 8);
  forEachLine(lines, out, lines.rank() - 1, kernels::kCheap,
              [&](const Matrix& from, const Matrix& to, std::byte*) {
                uint8_t flags[8 * kPieceBytes];
                forEachPiece(bits, sizeof(flags), [&](size_t start, size_t count) {
                  const size_t bytes = divideUp(count, 8);
                  std::fill_n(flags + (8 * (bytes - 1)), 8, 0);
                  copyMatrix(from.at(0, start), Matrix::dense(flags, DType::kBool, count), 1, count);
                  kernels::packBits(flags, reinterpret_cast<uint8_t*>(to.at(0, start / 8).data), bytes);
                });
              });
  return out;
}

Tensor unpackBits(const Tensor& x, std::optional<int64_t> count) {
  if (x.dtype() != DType::kUint8)
    fail(ErrorCode::kDType, {"needs uint8, got ", name(x.dtype()), " ", x.shape()});
  const Tensor lines = asLines(x);
  const int64_t held = 8 * lines.shape().back();
  if (count && *count < -held)
    fail(ErrorCode::kArgument, {"cannot leave off ", -*count, " of ", held, " bits"});
  const int64_t length = count.value_or(held) + (count.value_or(0) < 0 ? held : 0);
  Tensor out = bytesFor(lines, length);
  if (length > held) std::fill_n(out.data(), out.size(), std::byte{0});
  if (held == 0) return out;
  forEachLine(lines, out, lines.rank() - 1, 8 * kernels::kCheap,
              [&](const Matrix& from, const Matrix& to, std::byte*) {
                uint8_t packed[kPieceBytes];
                uint8_t flags[8 * kPieceBytes];
                forEachPiece(std::min(length, held), sizeof(flags), [&](size_t start, size_t bits) {
                  const size_t bytes = divideUp(bits, 8);
                  kernels::unpackBits(stageRow(from.at(0, start / 8), bytes, DType::kUint8, packed), flags,
                                      bytes);
                  std::copy_n(flags, bits, reinterpret_cast<uint8_t*>(to.at(0, start).data));
                });
              });
  return out;
}

}  // namespace ht
