#include "drivers/pooling.h"

#include <algorithm>

#include "drivers/plane_tiles.h"
#include "drivers/product.h"
#include "kernels/binary.h"
#include "kernels/pooling.h"

namespace ht {
namespace {

using kernels::Merge;

constexpr size_t kMostTaps = 32;  // Along each axis.
constexpr size_t kLongestReach = 256;

// Keeps a tile's lines in the L1 cache.
constexpr size_t kTileValues = 4096;

// The least that a kernel takes.
constexpr size_t kVector = 4;

kernels::MergePass passOf(const Matrix& a, const Matrix& b, const Matrix& c, const Matrix& to, size_t rows,
                          size_t columns) {
  const auto values = [](const Matrix& matrix) { return reinterpret_cast<float*>(matrix.data); };
  return {{values(a), values(b), values(c)},
          {a.rowStep, b.rowStep, c.rowStep},
          values(to),
          to.rowStep,
          rows,
          columns};
}

// Merges `count` matrices, which term(i) gives, three at a time. All but the last pass go to `partial`.
// The last takes every other column if `stride` is 2. Gives whether a NaN may have been lost.
template <class Term>
bool mergeAll(Merge merge, size_t count, const Term& term, const Matrix& neutral, const Matrix& partial,
              size_t partialColumns, const Matrix& to, size_t rows, size_t columns, size_t stride) {
  bool lost = false;
  size_t done = 0;
  do {
    const Matrix first = done > 0 ? partial : count > 0 ? term(done++) : neutral;
    // A repeat changes no maximum, and an infinite padding would pass for a NaN.
    const auto next = [&] { return done < count ? term(done++) : merge == Merge::kSum ? neutral : first; };
    const Matrix second = next();
    const Matrix third = next();
    const bool isLast = done == count;
    const kernels::MergePass pass =
        passOf(first, second, third, isLast ? to : partial, rows, isLast ? columns : partialColumns);
    if (isLast && stride == 2) {
      kernels::mergeEveryOther(pass, merge);
    } else {
      lost |= kernels::mergeRows(pass, merge);
    }
  } while (done < count);
  return lost;
}

class Pooler {
 public:
  Pooler(const Tensor& out, const Tensor& x, const Pooling& pooling)
      : out_(out),
        x_(x),
        pooling_(pooling),
        down_(pooling.window.down),
        across_(pooling.window.across),
        isPlain_(x.dtype() == DType::kFloat32 && Matrix::of(x).hasContiguousRows()),
        halves_(pooling.rowCounts == nullptr && down_.size <= 3 && down_.dilation == 1 &&
                across_.stride == 2 && across_.dilation == 1 && across_.size <= 3 &&
                across_.before < across_.size - 1) {
    const size_t columns = evenPiece(out.shape()[3], kTileValues / 4 / across_.stride, 1);
    pitch_ = roundUp((std::max(columns, kVector) * across_.stride) + across_.span(), kVector) + kVector;
    const size_t room = std::max<size_t>(kTileValues / pitch_ / (isPlain_ ? 1 : down_.stride), 1);
    const size_t rows = evenPiece(out.shape()[2], room, 1);
    largest_ = {.channels = std::max<size_t>(4 * kTileValues / (rows * pitch_), 16),
                .rows = rows,
                .columns = columns};
  }

  void run() const {
    const size_t inputRows = ((largest_.rows - 1) * down_.stride) + down_.span();
    const double cost = 0.03 * out_.size() * across_.stride * (down_.size + across_.size + 2);
    forEachPlaneTile(out_, largest_, pitch_ * (1 + (4 * largest_.rows) + inputRows), cost,
                     [&](const PlaneTile& tile, float* scratch) { runTile(tile, scratch); });
  }

 private:
  // Where a tile's inputs lie, and its buffers.
  struct Place {
    Overlap rows;
    Overlap columns;
    Overlap wholeRows;  // The results whose windows do not meet the padding above or below.
    Matrix neutral;
    Matrix lines;  // The first pass's results, with their padding.
    Matrix partial;
    Matrix results;
    Matrix divisors;
    Matrix staged;
  };

  void runTile(const PlaneTile& tile, float* scratch) const {
    const int64_t top = (tile.row * down_.stride) - down_.before;
    const int64_t left = (tile.column * across_.stride) - across_.before;
    const auto buffer = [&](size_t i) { return scratch + (pitch_ * (1 + (i * largest_.rows))); };
    const Place place{
        .rows = {top, 1, ((tile.rows - 1) * down_.stride) + down_.span(), x_.shape()[2]},
        .columns = {left, 1, ((tile.columns - 1) * across_.stride) + across_.span(), x_.shape()[3]},
        .wholeRows = {top, down_.stride, tile.rows, std::max<int64_t>(x_.shape()[2] - down_.span() + 1, 0)},
        .neutral = floats(scratch, 0),
        .lines = floats(buffer(0), pitch_),
        .partial = floats(buffer(1), pitch_),
        .results = floats(buffer(2), tile.columns),
        .divisors = floats(buffer(3), tile.columns),
        .staged = floats(buffer(4), pitch_)};
    float padding = pooling_.padding;
    copyMatrix({reinterpret_cast<std::byte*>(&padding), DType::kFloat32}, floats(scratch, 0), 1,
               buffer(1) - scratch);
    const bool sums = pooling_.rowCounts != nullptr;
    for (size_t row = 0; sums && row < tile.rows; ++row) {
      for (size_t i = 0; i < tile.columns; ++i)
        buffer(3)[(row * tile.columns) + i] =
            pooling_.rowCounts[tile.row + row] * pooling_.columnCounts[tile.column + i];
    }
    // A vector that reaches past the inputs must find the padding there.
    if (place.columns.count < kVector) std::fill_n(buffer(4), pitch_ * place.rows.count, pooling_.padding);

    for (size_t channel = tile.channel; channel < tile.channel + tile.channels; ++channel) {
      Matrix inputs = planeOf(x_, tile.image, channel).at(place.rows.start, place.columns.start);
      if (!isPlain_ || place.columns.count < kVector) {
        copyMatrix(inputs, place.staged, place.rows.count, place.columns.count);
        inputs = place.staged;
      }
      const Matrix results = planeOf(out_, tile.image, channel).at(tile.row, tile.column);
      if (halve(tile, place, inputs, results)) continue;
      Merge merge = sums ? Merge::kSum : Merge::kQuickLargest;
      if (mergeDown(tile, place, inputs, merge)) mergeDown(tile, place, inputs, merge = Merge::kLargest);
      mergeAcross(tile, place, sums ? place.results : results, merge);
      if (!sums) continue;
      const void* const operands[] = {place.results.data, place.divisors.data};
      forType(kernels::kDiv, DType::kFloat32)(operands, place.partial.data, tile.rows * tile.columns);
      copyMatrix(floats(buffer(1), tile.columns), results, tile.rows, tile.columns);
    }
  }

  // Calls body(first result, results, taps, term) for runs of rows whose windows have the same taps inside
  // the input. Gives whether any call did.
  template <class Body>
  bool forEachRun(const PlaneTile& tile, const Place& place, const Matrix& inputs, const Body& body) const {
    const size_t stride = down_.stride;
    const size_t dilation = down_.dilation;
    bool any = false;
    for (size_t row = 0, rows = 0; row < tile.rows; row += rows) {
      rows = row == place.wholeRows.skipped ? std::max<size_t>(place.wholeRows.count, 1) : 1;
      // Positions wrap, so those above the inputs compare as beyond them.
      size_t first = (row * stride) - place.rows.skipped;
      size_t taps = down_.size;
      for (; taps > 0 && first >= place.rows.count; --taps) first += dilation;
      while (taps > 0 && first + ((taps - 1) * dilation) >= place.rows.count) --taps;
      any |= body(row, rows, taps, [&](size_t i) {
        return Matrix{inputs.at(first + (i * dilation), 0).data, inputs.dtype, inputs.rowStep * stride};
      });
    }
    return any;
  }

  bool mergeDown(const PlaneTile& tile, const Place& place, const Matrix& inputs, Merge merge) const {
    const size_t columns = std::max(place.columns.count, kVector);
    return forEachRun(tile, place, inputs, [&](size_t row, size_t rows, size_t taps, const auto& term) {
      const Matrix to = place.lines.at(row, place.columns.skipped);
      return mergeAll(merge, taps, term, place.neutral, to, columns, to, rows, columns, 1);
    });
  }

  // Gives false if the windows are not of the usual kind, or there may be a NaN.
  bool halve(const PlaneTile& tile, const Place& place, const Matrix& inputs, const Matrix& results) const {
    const bool isWide = across_.size == 3;
    const size_t lead = isWide && place.columns.skipped == 0 ? 1 : 0;
    if (!halves_ || tile.columns < kVector || place.columns.count < (2 * kVector) + lead) return false;
    const kernels::Halving halving{place.columns.count - lead, isWide, lead == 1};
    const Matrix to = results.dtype == DType::kFloat32 ? results : place.results;
    const auto halveRun = [&](size_t row, size_t rows, size_t taps, const auto& term) {
      return kernels::halveByLargest(
          passOf(term(0), term(taps / 2), term(taps - 1), to.at(row, 0), rows, tile.columns), halving);
    };
    if (forEachRun(tile, place, inputs.at(0, lead), halveRun)) return false;
    if (to.data != results.data) copyMatrix(to, results, tile.rows, tile.columns);
    return true;
  }

  // Past a stride of 2, every column is merged and most are then left out.
  void mergeAcross(const PlaneTile& tile, const Place& place, const Matrix& to, Merge merge) const {
    const size_t stride = across_.stride;
    const size_t columns = std::max(tile.columns, kVector) * stride;
    const bool direct = to.dtype == DType::kFloat32 && tile.columns >= kVector && stride <= 2;
    const auto term = [&](size_t i) { return place.lines.at(0, i * across_.dilation); };
    mergeAll(merge, across_.size, term, place.neutral, place.partial, columns, direct ? to : place.partial,
             tile.rows, direct ? tile.columns : columns, direct ? stride : 1);
    if (direct) return;
    copyMatrix({place.partial.data, DType::kFloat32, place.partial.rowStep, stride * sizeof(float)}, to,
               tile.rows, tile.columns);
  }

  const Tensor& out_;
  const Tensor& x_;
  const Pooling& pooling_;
  const kernels::Slide& down_;
  const kernels::Slide& across_;
  bool isPlain_;
  bool halves_;
  size_t pitch_;
  PlaneTile largest_;
};

}  // namespace

bool suitsPooling(const kernels::Window& window) {
  const auto& [down, across] = window;
  return std::max(down.size, across.size) <= kMostTaps && std::max(down.stride, across.stride) <= kMostTaps &&
         std::max(down.span(), across.span()) <= kLongestReach;
}

void poolPlanes(const Tensor& out, const Tensor& x, const Pooling& pooling) { Pooler(out, x, pooling).run(); }

}  // namespace ht
