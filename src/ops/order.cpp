#include "ops/order.h"

#include <utility>

#include "base/error.h"
#include "drivers/lines.h"
#include "kernels/ranking.h"
#include "kernels/sort.h"
#include "ops/gather.h"
#include "ops/reduce.h"

namespace ht {
namespace {

template <class T>
void offerLine(const Matrix& line, size_t length, DType dtype, bool descending, kernels::TopK& best) {
  Block block;
  forEachPiece(length, kBlockSize, [&](size_t start, size_t count) {
    const T* values = stageRow(line.at(0, start), count, dtype, block.as<T>());
    for (size_t i = 0; i < count; ++i)
      best.offer({.key = kernels::rankKey(values[i], descending), .index = start + i});
  });
}

kernels::Order orderOf(DType dtype, bool descending) {
  const size_t bytes = byteSize(dtype);
  const uint64_t topBit = uint64_t{1} << ((8 * bytes) - 1);
  kernels::Order order{.bytes = bytes, .flip = descending ? UINT64_MAX : 0};
  if (facts(dtype).kind == Kind::kSigned) order.flip ^= topBit;
  if (dtype == DType::kBool) {
    order.largest = 0;
    order.beyondFirst = descending;
  } else if (isFloat(dtype)) {
    order.sign = topBit;
    order.largest = largestFiniteBits(dtype) + (facts(dtype).hasInfinity ? 1 : 0);
  }
  return order;
}

Tensor sorted(const Tensor& x, size_t axis, bool descending, bool positions) {
  x.requireNumeric();
  const int64_t length = x.shape()[axis];
  if (positions) requireIndexable(length, x);
  Tensor out(positions ? DType::kInt32 : x.dtype(), x.shape());
  const kernels::Order order = orderOf(x.dtype(), descending);
  const auto kernel = positions ? kernels::sortPositions : kernels::sortValues;
  forEachLine(
      x, out, axis, 3.0 * (order.bytes + 1),
      [&](const Matrix& from, const Matrix& to, std::byte* spare) {
        kernel({from.data, from.columnStep}, {to.data, to.columnStep}, length, order, spare);
      },
      order.bytes > 1 ? length * byteSize(out.dtype()) : 0);
  return out;
}

Tensor firstIndices(const Tensor& x, int64_t k, size_t axis, bool descending) {
  x.requireNumeric();
  const int64_t length = x.shape()[axis];
  requireIndexable(length, x);
  Dims shape = x.shape();
  shape[axis] = k;
  Tensor indices(DType::kInt32, std::move(shape));
  forEachLine(
      x, indices, axis, 2,
      [&](const Matrix& line, const Matrix& out, std::byte* candidates) {
        kernels::TopK best(reinterpret_cast<kernels::Candidate*>(candidates), k);
        if (isFloat(x.dtype())) {
          offerLine<double>(line, length, DType::kFloat64, descending, best);
        } else if (x.dtype() == DType::kUint64) {
          offerLine<uint64_t>(line, length, DType::kUint64, descending, best);
        } else {
          offerLine<int64_t>(line, length, DType::kInt64, descending, best);
        }
        best.sort();
        for (size_t i = 0; i < best.size(); ++i)
          *reinterpret_cast<uint32_t*>(out.at(0, i).data) = best[i].index;
      },
      k * int64_t{sizeof(kernels::Candidate)});
  return indices;
}

}  // namespace

Tensor argSort(const Tensor& x, size_t axis, bool descending) { return sorted(x, axis, descending, true); }

Tensor sort(const Tensor& x, size_t axis, bool descending) { return sorted(x, axis, descending, false); }

Ranked topK(const Tensor& x, int64_t k, size_t axis, bool largest) {
  if (k < 0 || k > x.shape()[axis]) {
    fail(ErrorCode::kArgument, {"k must be from 0 to ", x.shape()[axis], " for ", x.shape(), ", got ", k});
  }
  Tensor indices = firstIndices(x, k, axis, largest);
  return {.values = takeAlongAxis(x, indices, axis), .indices = indices};
}

}  // namespace ht
