#include "ops/order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/fold.h"
#include "drivers/lines.h"
#include "drivers/map.h"
#include "kernels/positions.h"
#include "kernels/ranking.h"
#include "kernels/sort.h"
#include "ops/convert.h"
#include "ops/create.h"
#include "ops/gather.h"
#include "tensor/views.h"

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

// Linear between neighbours, from the nearer one as NumPy does it. An infinity stays.
double interpolate(double low, double high, double fraction) {
  if (fraction == 0 || low == high) return low;
  const double gap = high - low;
  if (std::isinf(gap)) return (low * (1 - fraction)) + (high * fraction);
  return fraction < 0.5 ? low + (gap * fraction) : high - (gap * (1 - fraction));
}

void writeQuantiles(const Matrix& sorted, size_t length, std::span<const double> fractions, bool skipNaN,
                    const Matrix& out) {
  const auto valueAt = [&](size_t position) {
    double value = 0;
    convertRun(sorted.dtype, sorted.at(0, position).data, DType::kFloat64, &value, 1);
    return value;
  };
  size_t count = length;
  while (count > 0 && std::isnan(valueAt(count - 1))) count = skipNaN ? count - 1 : 0;
  for (size_t i = 0; i < fractions.size(); ++i) {
    double result = NAN;
    if (count > 0) {
      const double place = fractions[i] * (count - 1);
      const auto below = static_cast<size_t>(place);
      result = interpolate(valueAt(below), valueAt(std::min(below + 1, count - 1)), place - below);
    }
    convertRun(DType::kFloat64, &result, out.dtype, out.at(0, i).data, 1);
  }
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

Tensor quantile(const Tensor& x, const Tensor& q, AxisSet axes, const ReduceOptions& options) {
  const Tensor fractions = convert(q, DType::kFloat64);
  const std::span<const double> wanted(fractions.data<double>(), fractions.size());
  for (const double fraction : wanted) {
    if (!(fraction >= 0 && fraction <= 1)) fail(ErrorCode::kArgument, {"q must be from 0 to 1"});
  }
  Dims shape = q.shape();
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (options.keepDims || !contains(axes, axis)) shape.append(contains(axes, axis) ? 1 : x.shape()[axis]);
  }
  const DType dtype = statisticType(x, options.dtype);
  if (x.empty()) return full(dtype, shape, {.value = NAN});
  Tensor out(dtype, shape);
  if (out.empty()) return out;

  const int64_t length = foldedCount(x, axes);
  const int64_t bytes = length * byteSize(x.dtype());
  const kernels::Order order = orderOf(x.dtype(), false);
  forEachLine(
      reshape(moveToEnd(x, axes), {-1, length}), reverseAxes(reshape(out, {wanted.size(), -1})), 1,
      3.0 * (order.bytes + 1),
      [&](const Matrix& from, const Matrix& to, std::byte* scratch) {
        kernels::sortValues({from.data, from.columnStep}, {scratch, order.bytes}, length, order,
                            offsetBy(scratch, bytes));
        writeQuantiles(Matrix::dense(scratch, x.dtype(), length), length, wanted, options.skipNaN, to);
      },
      2 * bytes);
  return out;
}

Tensor searchSorted(const Tensor& sorted, const Tensor& values, bool pastEquals) {
  if (sorted.rank() != 1) fail(ErrorCode::kShape, {"needs a sorted vector, got ", sorted.shape()});
  requireIndexable(sorted.size(), sorted);
  const DType wide = widestType(promote(sorted.dtype(), values.dtype()));
  Tensor out = zeros(DType::kInt32, values.shape());
  const Matrix line = Matrix::of(sorted);
  // A block of searches takes each step together, so that their reads overlap.
  parallelPieces(out.size(), kBlockSize, std::bit_width(sorted.size()), [&](size_t start, size_t count) {
    Block queries;
    Block probes;
    Block widened;
    readRange(values, start, count, wide, &queries);
    const Matrix positions = Matrix::dense(out.data<uint32_t>() + start, DType::kInt32, count);
    const Matrix gathered = Matrix::dense(&probes, line.dtype, count);
    for (size_t places = sorted.size() + 1; places > 1; places -= places / 2) {
      kernels::gatherGrid({line.at(0, (places / 2) - 1).data, 0, 0}, positions.grid(), line.columnStep,
                          gathered.grid(), 1, count, byteSize(line.dtype));
      forType(kernels::kSearchStep, wide)(stage(gathered, 1, count, wide, &widened), &queries, count,
                                          places / 2, pastEquals, out.data<uint32_t>() + start);
    }
  });
  return out;
}

Ranked topK(const Tensor& x, int64_t k, size_t axis, bool largest) {
  if (k < 0 || k > x.shape()[axis]) {
    fail(ErrorCode::kArgument, {"k must be from 0 to ", x.shape()[axis], " for ", x.shape(), ", got ", k});
  }
  Tensor indices = firstIndices(x, k, axis, largest);
  return {.values = takeAlongAxis(x, indices, axis), .indices = indices};
}

}  // namespace ht
