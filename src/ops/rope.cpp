#include "ops/rope.h"

#include <cmath>
#include <optional>
#include <utility>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/binary.h"
#include "tensor/views.h"

namespace ht {
namespace {

// Angles tabulated at a time.
constexpr size_t kTableSize = 16384;

struct Turns {
  size_t positions;
  size_t pairs;
  double first;
  double base;
  DType dtype;
  bool operator==(const Turns&) const = default;
};

// Cosines, sines and negated sines as [3, positions, pairs]. Made in float64, as angles reach many thousands.
Tensor makeTable(const Turns& turns) {
  const auto [positions, pairs, first, base, dtype] = turns;
  const Tensor table(DType::kFloat64, {3, positions, pairs}, Storage::Kind::kScratch);
  const size_t plane = positions * pairs;
  parallelPieces(pairs, 256 / positions, 40.0 * positions, [&](size_t start, size_t count) {
    for (size_t pair = start; pair < start + count; ++pair) {
      const double frequency = std::pow(base, -static_cast<double>(pair) / pairs);
      for (size_t position = 0; position < positions; ++position) {
        double* entry = table.data<double>() + (position * pairs) + pair;
        const double angle = (first + position) * frequency;
        entry[0] = std::cos(angle);
        entry[plane] = std::sin(angle);
        entry[2 * plane] = -entry[plane];
      }
    }
  });
  Tensor rounded(dtype, table.shape(), Storage::Kind::kScratch);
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

}  // namespace

Tensor rope(const Tensor& x, double offset, double base, bool interleaved) {
  x.requireNumeric();
  if (x.rank() < 2 || x.shape().back() % 2 != 0) {
    fail(ErrorCode::kShape, {"needs [..., positions, size] with an even size, got ", x.shape()});
  }
  Tensor out(floatType(x.dtype()), x.shape());
  if (out.empty()) return out;

  const size_t last = x.rank() - 1;
  const size_t pairs = x.shape().back() / 2;
  const DType wide = computeType(out.dtype());
  const kernels::MapKernel turn = forType(kernels::kSumOfProducts, wide);
  forEachPiece(x.shape()[last - 1], divideUp(kTableSize, pairs), [&](size_t start, size_t positions) {
    const auto member = [&](const Tensor& tensor, int64_t which) {
      const Tensor span = narrow(tensor, last - 1, start, positions);
      return interleaved ? narrow(span, last, which, pairs, 2) : narrow(span, last, which * pairs, pairs);
    };
    const Tensor table = turnTable({positions, pairs, offset + start, base, wide});
    const Tensor cos = select(table, {0});
    const Tensor a = member(x, 0);
    const Tensor b = member(x, 1);
    map(turn, {member(out, 0), wide}, {{a, wide}, {cos, wide}, {b, wide}, {select(table, {2}), wide}});
    map(turn, {member(out, 1), wide}, {{b, wide}, {cos, wide}, {a, wide}, {select(table, {1}), wide}});
  });
  return out;
}

}  // namespace ht
