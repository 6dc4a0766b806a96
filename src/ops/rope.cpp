#include "ops/rope.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/loop_nest.h"
#include "drivers/map.h"
#include "kernels/power.h"
#include "kernels/rotation.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Angles tabulated at a time.
constexpr size_t kTableSize = 16384;

// All that a table depends on, as float64: the positions, then the frequencies or their base.
struct Turns {
  Tensor numbers;
  size_t positions;
  size_t pairs;
  bool hasBase;
  DType dtype;

  bool operator==(const Turns& other) const {
    return positions == other.positions && pairs == other.pairs && hasBase == other.hasBase &&
           dtype == other.dtype && std::memcmp(numbers.data(), other.numbers.data(), numbers.size() * 8) == 0;
  }
};

// Cosines and sines as [positions, 2, pairs]. Made in float64, as angles reach many thousands.
Tensor makeTable(const Turns& turns) {
  const size_t pairs = turns.pairs;
  const double* positions = turns.numbers.data<double>();
  const double* frequencies = positions + turns.positions;
  const Tensor table(DType::kFloat64, {turns.positions, 2, pairs}, Storage::Kind::kScratch);
  parallelPieces(pairs, 256 / turns.positions, 40.0 * turns.positions, [&](size_t start, size_t count) {
    for (size_t pair = start; pair < start + count; ++pair) {
      const double frequency = turns.hasBase
                                   ? kernels::realPower(*frequencies, -static_cast<double>(pair) / pairs)
                                   : frequencies[pair];
      for (size_t row = 0; row < turns.positions; ++row) {
        double* entry = table.data<double>() + (2 * row * pairs) + pair;
        const double angle = positions[row] * frequency;
        entry[0] = std::cos(angle);
        entry[pairs] = std::sin(angle);
      }
    }
  });
  Tensor rounded(turns.dtype, table.shape(), Storage::Kind::kScratch);
  copyElements(rounded, table);
  return rounded;
}

// Every layer of a model asks for the same table, which costs more than the turning does.
Tensor turnTable(const Turns& turns) {
  static std::optional<std::pair<Turns, Tensor>> last;
  if (turns.pairs > kTableSize) return makeTable(turns);
  if (!last || last->first != turns) last = {turns, makeTable(turns)};
  return last->second;
}

template <class T>
void turnRow(const Matrix& from, const Matrix& to, const T* cos, size_t pairs, bool interleaved) {
  const DType wide = computeType(to.dtype);
  if (from.dtype == wide && from.hasContiguousRows()) {
    return kernels::rotatePairs(reinterpret_cast<const T*>(from.data), reinterpret_cast<T*>(to.data), cos,
                                cos + pairs, pairs, interleaved ? 1 : pairs);
  }
  Block staged;
  Block turned;
  forEachPiece(pairs, kBlockSize / 2, [&](size_t start, size_t count) {
    // The piece as two runs of `count` elements.
    const auto runs = [&](Matrix row) {
      row.rowStep = (interleaved ? count : pairs) * row.columnStep;
      return row.at(0, interleaved ? 2 * start : start);
    };
    kernels::rotatePairs(static_cast<const T*>(stage(runs(from), 2, count, wide, &staged)), turned.as<T>(),
                         cos + start, cos + pairs + start, count, interleaved ? 1 : count);
    copyMatrix(Matrix::dense(&turned, wide, count), runs(to), 2, count);
  });
}

// `positions` has the shape of x, but for size 1 along the last axis and wherever it broadcasts. If the
// options have none, only its shape counts.
void turn(const Tensor& x, const Tensor& out, const Tensor& positions, size_t pairs, RopeOptions options) {
  const size_t count = positions.size();
  const size_t most = divideUp(kTableSize, pairs);
  if (count > most) {
    size_t axis = 0;
    while (positions.shape()[axis] == 1) ++axis;
    const auto size = static_cast<size_t>(positions.shape()[axis]);
    const double offset = options.offset;
    return forEachPiece(size, std::max<size_t>(most / (count / size), 1), [&](size_t start, size_t length) {
      const auto part = [&](const Tensor& tensor) { return narrow(tensor, axis, start, length); };
      options.offset = offset + start;
      turn(part(x), part(out), part(positions), pairs, options);
    });
  }

  const bool hasBase = options.frequencies == nullptr;
  const DType wide = computeType(out.dtype());
  const Turns turns{Tensor(DType::kFloat64, {count + (hasBase ? 1 : pairs)}, Storage::Kind::kScratch), count,
                    pairs, hasBase, wide};
  auto* numbers = turns.numbers.data<double>();
  if (options.positions != nullptr) readRange(positions, 0, count, DType::kFloat64, numbers);
  for (size_t i = 0; options.positions == nullptr && i < count; ++i) numbers[i] = options.offset + i;
  numbers[count] = options.base;
  if (!hasBase) readRange(*options.frequencies, 0, pairs, DType::kFloat64, numbers + count);

  Dims shape = positions.shape();
  shape.back() = 2 * pairs;
  const Tensor table = turnTable(turns).view(shape, rowMajorStrides(shape));
  const LoopNest nest(x.shape(), {&x, &out, &table}, 1);
  const Matrix from = Matrix::of(x);
  const Matrix to = Matrix::of(out);
  parallelPieces(nest.iterations(), most, 2 * kCheap * pairs, [&](size_t first, size_t rows) {
    for (size_t row = first; row < first + rows; ++row) {
      const Offsets offsets = nest.offsets(row);
      const auto run = [&](const auto* cos) {
        turnRow(from.movedBy(offsets[0]), to.movedBy(offsets[1]), kernels::offsetBy(cos, offsets[2]), pairs,
                options.interleaved);
      };
      wide == DType::kFloat32 ? run(table.data<float>()) : run(table.data<double>());
    }
  });
}

// Gives the number of values that turn.
int64_t validate(const Tensor& x, const RopeOptions& options) {
  x.requireNumeric();
  if (x.rank() < 2 || (!options.dimensions && x.shape().back() % 2 != 0)) {
    fail(ErrorCode::kShape, {"needs [..., positions, size] with an even size, got ", x.shape()});
  }
  const int64_t dimensions = options.dimensions.value_or(x.shape().back());
  if (dimensions < 0 || dimensions > x.shape().back() || dimensions % 2 != 0) {
    fail(ErrorCode::kArgument, {"dimensions must be even and from 0 to ", x.shape().back(), " for ",
                                x.shape(), ", got ", dimensions});
  }
  if (const Tensor* frequencies = options.frequencies; frequencies != nullptr) {
    if (!isFloat(frequencies->dtype())) {
      fail(ErrorCode::kDType,
           {"frequencies must be floats, got ", name(frequencies->dtype()), " ", frequencies->shape()});
    }
    if (frequencies->shape() != Dims{dimensions / 2}) {
      fail(ErrorCode::kShape, {"frequencies ", frequencies->shape(), " must have one value for each of the ",
                               dimensions / 2, " pairs that turn in ", x.shape()});
    }
  }
  if (const Tensor* positions = options.positions; positions != nullptr) {
    if (!isInteger(positions->dtype())) {
      fail(ErrorCode::kDType,
           {"positions must be integers, got ", name(positions->dtype()), " ", positions->shape()});
    }
    const Dims rows(DimsView(x.shape()).first(x.rank() - 1));
    if (!broadcastsTo(positions->shape(), rows)) {
      fail(ErrorCode::kShape,
           {"positions ", positions->shape(), " must broadcast to ", rows, ", the rows of ", x.shape()});
    }
  }
  return dimensions;
}

}  // namespace

Tensor rope(const Tensor& x, const RopeOptions& options) {
  const int64_t dimensions = validate(x, options);
  Tensor out(floatType(x.dtype()), x.shape());
  if (out.empty()) return out;

  const size_t last = x.rank() - 1;
  if (const int64_t rest = x.shape().back() - dimensions; rest > 0) {
    copyElements(narrow(out, last, dimensions, rest), narrow(x, last, dimensions, rest));
  }
  if (dimensions == 0) return out;

  const Tensor positions =
      options.positions != nullptr ? *options.positions : x.view({x.shape()[last - 1]}, {0});
  Dims shape(x.rank(), 1);
  Dims strides(x.rank(), 0);
  std::ranges::copy(positions.shape(), shape.end() - 1 - positions.rank());
  std::ranges::copy(positions.strides(), strides.end() - 1 - positions.rank());
  turn(x, out, positions.view(shape, strides), dimensions / 2, options);
  return out;
}

}  // namespace ht
