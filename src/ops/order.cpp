#include "ops/order.h"

#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "drivers/lines.h"
#include "kernels/ranking.h"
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

Tensor firstIndices(const Tensor& x, int64_t k, size_t axis, bool descending) {
  x.requireNumeric();
  const int64_t length = x.shape()[axis];
  requireIndexable(length, x);
  Dims shape = x.shape();
  shape[axis] = k;
  Tensor indices(DType::kInt32, std::move(shape));
  if (indices.empty()) return indices;

  const size_t threads = static_cast<int64_t>(indices.size()) == k ? 1 : threadCount();
  const Scratch candidates(k * static_cast<int64_t>(sizeof(kernels::Candidate) * threads));
  forEachLine(x, indices, axis, k == length ? 50 : 2,
              [&](const Matrix& line, const Matrix& out, size_t thread) {
                kernels::TopK best(candidates.data<kernels::Candidate>() + (thread * k), k);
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
              });
  return indices;
}

}  // namespace

Tensor argSort(const Tensor& x, size_t axis, bool descending) {
  return firstIndices(x, x.shape()[axis], axis, descending);
}

Tensor sort(const Tensor& x, size_t axis, bool descending) {
  return takeAlongAxis(x, argSort(x, axis, descending), axis);
}

Ranked topK(const Tensor& x, int64_t k, size_t axis, bool largest) {
  if (k < 0 || k > x.shape()[axis]) {
    fail(ErrorCode::kArgument, {"k must be from 0 to ", x.shape()[axis], " for ", x.shape(), ", got ", k});
  }
  Tensor indices = firstIndices(x, k, axis, largest);
  return {.values = takeAlongAxis(x, indices, axis), .indices = indices};
}

}  // namespace ht
