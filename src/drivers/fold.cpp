#include "drivers/fold.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "drivers/copy.h"
#include "drivers/loop_nest.h"
#include "drivers/map.h"
#include "kernels/gemv.h"
#include "kernels/positions.h"

namespace ht {
namespace {

// Elements that a thread takes at a time.
constexpr size_t kChunkSize = 65536;

// With fewer groups of results than this, the folded axis is cut into segments too, for threads to share.
constexpr size_t kEnoughGroups = 16;
constexpr size_t kMaxSegments = 64;

// Rows folded one after another before their total joins the pairwise tree.
constexpr size_t kRowsPerLeaf = 16;

// Lines along memory that are shorter than this are turned over, and folded side by side.
constexpr size_t kShortLine = 128;

// Elements of those that are turned at a time.
constexpr size_t kTurnedSize = 4 * kBlockSize;

// Combines totals pairwise as they arrive, the way a binary counter carries.
class Cascade {
 public:
  Cascade(kernels::CombineKernel combine, size_t width, size_t elementBytes)
      : combine_(combine), width_(width), bytes_(width * elementBytes) {}

  // Where to write the next total, before push().
  std::byte* next() { return level(std::popcount(pushed_)); }

  void push() {
    size_t top = std::popcount(pushed_);
    for (int carries = std::countr_one(pushed_++); carries > 0; --carries, --top)
      combine_(level(top - 1), level(top), width_);
  }

  std::byte* finish() {
    for (size_t top = std::popcount(pushed_) - 1; top > 0; --top)
      combine_(level(top - 1), level(top), width_);
    return level(0);
  }

 private:
  std::byte* level(size_t depth) { return levels_ + (depth * bytes_); }

  kernels::CombineKernel combine_;
  size_t width_;
  size_t bytes_;
  size_t pushed_ = 0;
  // One level per bit of the count, and fewer than 2^32 elements make fewer than 2^22 totals of a whole
  // block. Two more take the other rows of a leaf that is added up in place.
  alignas(16) std::byte levels_[25 * sizeof(Block)];
};

LoopNest keptLoops(const Tensor& x, AxisSet axes) {
  LoopNest nest(1);
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (!contains(axes, axis))
      nest.addInner({.size = static_cast<size_t>(x.shape()[axis]), .steps = {x.step(axis)}});
  }
  return nest;
}

// In memory order, since a fold may take its elements in any.
LoopNest foldedLoops(const Tensor& x, AxisSet axes) {
  LoopNest nest(1);
  while (axes != 0) {
    size_t outer = std::countr_zero(axes);
    for (size_t axis = outer; axis < x.rank(); ++axis) {
      if (contains(axes, axis) && std::abs(x.strides()[axis]) > std::abs(x.strides()[outer])) outer = axis;
    }
    nest.addInner({.size = static_cast<size_t>(x.shape()[outer]), .steps = {x.step(outer)}});
    axes &= ~onlyAxis(outer);
  }
  return nest;
}

size_t magnitude(size_t step) { return std::min(step, 0 - step); }

// Each task folds one segment for one group of neighbouring results. A group is one result when the folded
// elements are the ones adjacent in memory, and up to a block of results, folded side by side, otherwise.
class Folder {
 public:
  Folder(const Tensor& x, AxisSet axes, const Fold& how)
      : x_(x),
        how_(how),
        reducer_(forType(how.reducers, how.dtype)),
        kept_(keptLoops(x, axes)),
        folded_(foldedLoops(x, axes)),
        count_(folded_.iterations()),
        results_(kept_.iterations()),
        across_(kept_.takeInner()),
        along_(folded_.takeInner()) {
    const bool linesLieAcross = magnitude(across_.steps[0]) < magnitude(along_.steps[0]);
    sideBySide_ = across_.size >= 8 && (along_.size < kShortLine || linesLieAcross);
    turns_ = sideBySide_ && !linesLieAcross;
    const size_t widest =
        turns_ ? std::min(kBlockSize, kTurnedSize / std::min(along_.size, kRowsPerLeaf)) : kBlockSize;
    width_ = sideBySide_ ? std::min(across_.size, widest) : 1;
    groupsAcross_ = divideUp(across_.size, width_);
    groups_ = kept_.iterations() * groupsAcross_;
    const size_t shortest = std::max(kChunkSize / width_, divideUp(count_, kMaxSegments));
    segmentSize_ = groups_ < kEnoughGroups ? std::min(shortest, count_) : count_;
  }

  [[nodiscard]] size_t segments() const { return divideUp(count_, segmentSize_); }

  // `out` holds all results of the first segment, then all of the second, and so on.
  void run(const Tensor& out) const {
    const size_t taskSize = segmentSize_ * width_;
    const double cost = (how_.prelude.kernel != nullptr ? kCostly : kCheap / 2) * taskSize;
    parallelPieces(groups_ * segments(), kChunkSize / taskSize, cost, [&](size_t first, size_t count) {
      for (size_t task = first; task < first + count; ++task)
        runTask(task % groups_, task / groups_, out.data());
    });
  }

 private:
  // The prelude's inputs for one task.
  struct Inputs {
    Block values;
    Block parameters[2];
    Block mapped;
    alignas(16) std::byte turned[kTurnedSize * 8];
    const void* in[3];
  };

  void runTask(size_t group, size_t segment, std::byte* out) const {
    const size_t outer = group / groupsAcross_;
    const size_t column = group % groupsAcross_ * width_;
    const size_t width = std::min(width_, across_.size - column);
    const size_t result = (outer * across_.size) + column;
    const size_t begin = segment * segmentSize_;
    const size_t length = std::min(segmentSize_, count_ - begin);
    std::byte* origin = offsetBy(x_.data(), kept_.offsets(outer)[0] + (column * across_.steps[0]));

    Inputs inputs;
    stageParameters(inputs, result,
                    sideBySide_ || how_.prelude.positions ? width : std::min(length, kBlockSize));
    Cascade cascade(reducer_.combine, width, byteSize(how_.dtype));
    for (size_t position = begin; position < begin + length;) {
      const size_t index = position % along_.size;
      const size_t run = std::min(along_.size - index, begin + length - position);
      std::byte* start =
          offsetBy(origin, folded_.offsets(position / along_.size)[0] + (index * along_.steps[0]));
      const Matrix elements{start, x_.dtype(), along_.steps[0], across_.steps[0]};
      if (sideBySide_) {
        foldRows(elements, run, width, position, inputs, cascade);
      } else {
        foldRun(elements.transposed(), run, position, inputs, cascade);
      }
      position += run;
    }
    convertRun(how_.dtype, cascade.finish(), how_.dtype,
               offsetBy(out, ((segment * results_) + result) * byteSize(how_.dtype)), width);
  }

  void stageParameters(Inputs& inputs, size_t result, size_t count) const {
    const Prelude& prelude = how_.prelude;
    for (size_t i = 0; i < 2; ++i) {
      const Tensor* values = i == 0 ? prelude.first : prelude.second;
      inputs.in[i + 1] = &inputs.parameters[i];
      if (values == nullptr) continue;
      Matrix from = Matrix::dense(values->data(), prelude.dtype, 0).at(0, result);
      if (!sideBySide_) from.columnStep = 0;
      inputs.in[i + 1] = stage(from, 1, count, prelude.dtype, &inputs.parameters[i]);
    }
  }

  // One block of elements, ready to fold.
  const void* prepare(const Matrix& row, size_t count, size_t position, Inputs& inputs) const {
    const Prelude& prelude = how_.prelude;
    if (prelude.kernel == nullptr) return stage(row, 1, count, how_.dtype, &inputs.values);
    inputs.in[0] = stage(row, 1, count, prelude.dtype, &inputs.values);
    if (prelude.positions) {
      uint32_t current = position;
      copyMatrix({reinterpret_cast<std::byte*>(&current), DType::kInt32},
                 Matrix::dense(&inputs.parameters[1], DType::kInt32, count), 1, count);
    }
    prelude.kernel(inputs.in, &inputs.mapped, count);
    return &inputs.mapped;
  }

  // How the rows lie, if this is a plain float32 sum that kernels can take as stored.
  [[nodiscard]] std::optional<kernels::Stored> summedAs(const Matrix& rows) const {
    const bool isPlain =
        &how_.reducers == &kernels::kSum && how_.dtype == DType::kFloat32 && how_.prelude.kernel == nullptr;
    return isPlain && rows.hasContiguousRows() ? storedOf(rows.dtype) : std::nullopt;
  }

  // Null unless a kernel can fold the run where it lies.
  [[nodiscard]] kernels::FoldKernel directFold(const Matrix& run) const {
    if (const auto stored = summedAs(run)) return kernels::storedSum(*stored);
    return how_.prelude.kernel == nullptr && run.hasContiguousRows() && run.dtype == how_.dtype
               ? reducer_.fold
               : nullptr;
  }

  // The least position is the first, so the rest of the run need not be read.
  void findInRun(const Matrix& run, size_t count, size_t position, Inputs& inputs, Cascade& cascade) const {
    const DType dtype = how_.prelude.dtype;
    uint32_t first = INT32_MAX;
    for (size_t start = 0; start < count && first == INT32_MAX; start += kBlockSize) {
      const size_t length = std::min(kBlockSize, count - start);
      const size_t found = forType(kernels::kFind, dtype)(
          stage(run.at(0, start), 1, length, dtype, &inputs.values), length, inputs.in[1]);
      if (found < length) first = position + start + found;
    }
    *reinterpret_cast<uint32_t*>(cascade.next()) = first;
    cascade.push();
  }

  void foldRun(const Matrix& run, size_t count, size_t position, Inputs& inputs, Cascade& cascade) const {
    if (const kernels::FoldKernel direct = directFold(run)) {
      direct(run.data, count, cascade.next());
      return cascade.push();
    }
    if (how_.prelude.positions) return findInRun(run, count, position, inputs, cascade);
    forEachPiece(count, kBlockSize, [&](size_t start, size_t length) {
      reducer_.fold(prepare(run.at(0, start), length, position + start, inputs), length, cascade.next());
      cascade.push();
    });
  }

  void foldRows(const Matrix& rows, size_t count, size_t width, size_t position, Inputs& inputs,
                Cascade& cascade) const {
    static constexpr std::array<float, kRowsPerLeaf> kOnes = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    forEachPiece(count, kRowsPerLeaf, [&](size_t first, size_t leaf) {
      Matrix part = rows.at(first, 0);
      // The kernel of sums pads to four rows.
      const bool isFew = leaf < 4 && how_.prelude.kernel == nullptr;
      if (turns_) {
        const DType dtype = how_.prelude.kernel != nullptr ? how_.prelude.dtype : how_.dtype;
        part = Matrix::dense(isFew ? cascade.next() : inputs.turned, dtype, width);
        copyMatrix(rows.at(first, 0), part, leaf, width);
      }
      if (const auto stored = summedAs(part); stored && !(isFew && part.dtype == DType::kFloat32)) {
        // Its padding falls in the levels above, which are free.
        kernels::combineRows({part.data, *stored, part.rowStep, leaf, width}, kOnes.data(),
                             reinterpret_cast<float*>(cascade.next()));
        return cascade.push();
      }
      for (size_t row = 0; row < leaf; ++row) {
        const void* values = prepare(part.at(row, 0), width, position + first + row, inputs);
        if (row > 0) {
          reducer_.combine(cascade.next(), values, width);
        } else if (values != cascade.next()) {
          convertRun(how_.dtype, values, how_.dtype, cascade.next(), width);
        }
      }
      cascade.push();
    });
  }

  const Tensor& x_;
  const Fold& how_;
  kernels::Reducer reducer_;
  LoopNest kept_;
  LoopNest folded_;
  size_t count_;
  size_t results_;
  LoopNest::Loop across_;
  LoopNest::Loop along_;
  bool sideBySide_;
  bool turns_;
  size_t width_;
  size_t groupsAcross_;
  size_t groups_;
  size_t segmentSize_;
};

}  // namespace

int64_t foldedCount(const Tensor& x, AxisSet axes) {
  int64_t count = 1;
  for (size_t axis = 0; axis < x.rank(); ++axis) count *= contains(axes, axis) ? x.shape()[axis] : 1;
  return count;
}

Dims foldedShape(const Tensor& x, AxisSet axes) {
  Dims shape = x.shape();
  for (size_t axis = 0; axis < x.rank(); ++axis) shape[axis] = contains(axes, axis) ? 1 : shape[axis];
  return shape;
}

Tensor fold(const Tensor& x, AxisSet axes, const Fold& how) {
  Dims shape = foldedShape(x, axes);
  if (x.empty()) {
    Tensor out(how.dtype, std::move(shape));
    copyElements(out, scalarTensor(how.identity, how.dtype));
    return out;
  }

  const Folder folder(x, axes, how);
  if (folder.segments() == 1) {
    Tensor out(how.dtype, std::move(shape));
    folder.run(out);
    return out;
  }
  const Tensor partial(how.dtype, {folder.segments(), elementCount(shape)}, Storage::Kind::kScratch);
  folder.run(partial);
  return fold(partial, onlyAxis(0), {.reducers = how.reducers, .dtype = how.dtype})
      .view(shape, rowMajorStrides(shape));
}

}  // namespace ht
