#include "drivers/fourier.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "drivers/loop_nest.h"
#include "drivers/roots.h"
#include "drivers/slots.h"
#include "drivers/transform.h"
#include "kernels/binary.h"
#include "kernels/fourier.h"

namespace ht {
namespace {

// Longer lines go one at a time, each on all the threads, since each needs scratch of its own size.
constexpr size_t kLongestSharedLine = 1 << 16;

constexpr size_t kLongestKeptPlan = 1 << 14;

// Pairs that share one turn of the untangling's roots.
constexpr size_t kUntangledPairs = 512;

// A few lines, each a matrix of [positions, parts].
struct Lines {
  Matrix first;
  size_t step;

  [[nodiscard]] Matrix operator[](size_t i) const { return first.movedBy(i * step); }
  [[nodiscard]] Matrix asRows() const { return {first.data, first.dtype, step, byteSize(first.dtype)}; }
};

// All that follows from the length. An even number of real values is transformed as half as many complex
// ones. An odd number gets imaginary parts of 0. Two real lines never share a complex one, which would let
// the errors of one swamp the other.
struct Plan {
  struct Key {
    size_t pairs;  // The length of the complex transform.
    bool isHalved;
    bool isLone;
    DType dtype;

    bool operator==(const Key&) const = default;
  };

  explicit Plan(const Key& given)
      : key(given),
        crew{.isPool = key.pairs > kLongestSharedLine},
        transform(Transform::plan(key.pairs, key.isLone, key.dtype, crew)),
        roots(key.isHalved ? 2 * key.pairs : 1),
        firstRoots(2 * kUntangledPairs * byteSize(key.dtype)) {
    const size_t bytes = byteSize(key.dtype);
    const size_t lanes = kernels::kPositionBytes / (2 * bytes);
    const size_t count = key.isHalved ? divideUp(std::min(kUntangledPairs, key.pairs / 2), lanes) : 0;
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Matrix to{firstRoots.data() + (lane * bytes), key.dtype, kernels::kPositionBytes,
                      kernels::kPositionBytes / 2};
      roots.write(std::min(1 + lane, key.pairs), lanes, count, to);
    }
  }

  Key key;
  Crew crew;
  std::unique_ptr<Transform> transform;
  Roots roots;  // These two are for untangling.
  Scratch firstRoots;
};

class LineTransformer {
 public:
  LineTransformer(Fourier kind, size_t length, size_t given, const Plan& plan, const Tensor* window)
      : kind_(kind),
        length_(length),
        isHalved_(plan.key.isHalved),
        pairs_(plan.key.pairs),
        taken_(std::min(given, kind == Fourier::kIrfft ? (length / 2) + 1 : length)),
        dtype_(plan.key.dtype),
        window_(window),
        steps_(kernels::fourierKernels(byteSize(dtype_))),
        plan_(plan) {}

  void run(const Tensor& out, const Tensor& x, LoopNest nest) const {
    const LoopNest::Loop inner = nest.takeInner();
    const size_t batch = plan_.transform->batch;
    const size_t batches = divideUp(inner.size, batch);
    const size_t chunks = nest.iterations() * batches;
    const int64_t rowBytes = (int64_t{pairs_} + 1) * 2 * byteSize(dtype_);
    const Lines from{Matrix::of(x), inner.steps[0]};
    const Lines to{Matrix::of(out), inner.steps[1]};
    const bool needsRows = !readsInPlace(from) || !writesInPlace(to);
    const int64_t rows = (needsRows ? batch : 0) + (window_ != nullptr ? 2 : 0);
    const Slots slots(plan_.crew.isPool ? 1 : chunks, plan_.transform->scratchBytes + (rows * rowBytes));
    const auto runChunk = [&](size_t chunk, size_t slot) {
      const size_t first = chunk % batches * batch;
      const Offsets offsets = nest.offsets(chunk / batches);
      std::byte* scratch = slots.data(slot);
      const Lines staged{Matrix::dense(scratch + plan_.transform->scratchBytes, dtype_, 2),
                         static_cast<size_t>(rowBytes)};
      runBatch({from[first].movedBy(offsets[0]), from.step}, {to[first].movedBy(offsets[1]), to.step},
               std::min(batch, inner.size - first), staged, scratch);
    };
    if (plan_.crew.isPool) return Crew{}.run(chunks, 0, runChunk);
    slots.run(chunks, transformNanoseconds(pairs_) * chunks * batch, runChunk);
  }

 private:
  [[nodiscard]] bool readsInPlace(const Lines& from) const {
    const bool isReal = kind_ == Fourier::kRfft;
    return kind_ != Fourier::kIrfft && (isHalved_ || !isReal) && window_ == nullptr && taken_ == length_ &&
           from.first.dtype == dtype_ && from.first.isDense(length_, isReal ? 1 : 2);
  }

  [[nodiscard]] bool writesInPlace(const Lines& to) const {
    if (kind_ == Fourier::kIrfft) return isHalved_ && to.first.isDense(length_, 1);
    return (isHalved_ || kind_ != Fourier::kRfft) && to.first.isDense(pairs_ + 1, 2);
  }

  // Where real values lie in a line of pairs.
  [[nodiscard]] Matrix realsIn(const Matrix& pairs) const {
    return isHalved_ ? Matrix::dense(pairs.data, dtype_, 1) : pairs;
  }

  // `spare` has room for two lines.
  void stageLine(Matrix from, const Matrix& pairs, const Lines& spare) const {
    const bool isReal = kind_ == Fourier::kRfft;
    if (taken_ < length_ || !isHalved_) std::memset(pairs.data, 0, (pairs_ + 1) * pairs.rowStep);
    if (window_ != nullptr) {
      const void* const factors[] = {stage(from.transposed(), 1, length_, dtype_, spare[0].data),
                                     window_->data()};
      from = Matrix::dense(isHalved_ ? pairs.data : spare[1].data, dtype_, 1);
      forType(kernels::kMul, dtype_)(factors, from.data, length_);
      if (isHalved_) return;
    }
    copyMatrix(from, isReal ? realsIn(pairs) : pairs, taken_, isReal ? 1 : 2);
  }

  void untangle(const Matrix& pairs) const {
    const bool isInverse = kind_ == Fourier::kIrfft;
    const double scale = isInverse ? 1.0 / pairs_ : 1;
    steps_.untangleEnds(pairs.data, pairs_, scale, isInverse);
    plan_.crew.run(divideUp(pairs_ / 2, kUntangledPairs), 0.5 * pairs_, [&](size_t chunk, size_t /*thread*/) {
      const size_t done = chunk * kUntangledPairs;
      const auto [re, im] = plan_.roots.at(done);
      steps_.untangle({pairs.at(done + 1, 0).data,
                       pairs.at(pairs_ - done - 1, 0).data,
                       std::min(kUntangledPairs, (pairs_ / 2) - done),
                       plan_.firstRoots.data(),
                       {re, im},
                       scale,
                       isInverse});
    });
  }

  // The first entry of a real signal's transform is real.
  void dropFirstImaginary(const Matrix& pairs) const {
    std::memset(pairs.at(0, 1).data, 0, pairs.columnStep);
  }

  void runBatch(const Lines& from, const Lines& to, size_t count, const Lines& staged,
                std::byte* scratch) const {
    const bool isRead = readsInPlace(from);
    const bool isWritten = writesInPlace(to);
    for (size_t i = 0; i < count && !isRead; ++i) {
      stageLine(from[i], staged[i], {staged[plan_.transform->batch], staged.step});
      if (kind_ != Fourier::kIrfft) continue;
      if (isHalved_) {
        untangle(staged[i]);
      } else {
        // The entries that are left out would double the others' real parts.
        dropFirstImaginary(staged[i]);
        steps_.reverse(staged[i].data, 1, 0.5);
      }
    }
    const Lines results = isWritten ? Lines{Matrix::dense(to.first.data, dtype_, 2), to.step} : staged;
    plan_.transform->run((isRead ? from : staged).asRows(), results.asRows(), count, scratch);
    for (size_t i = 0; i < count; ++i) {
      if (kind_ == Fourier::kIfft) steps_.reverse(results[i].data, length_, 1.0 / length_);
      if (kind_ == Fourier::kIrfft && !isHalved_) steps_.reverse(results[i].data, length_, 2.0 / length_);
      if (kind_ == Fourier::kRfft) isHalved_ ? untangle(results[i]) : dropFirstImaginary(results[i]);
      if (isWritten) continue;
      if (kind_ == Fourier::kIrfft) {
        copyMatrix(realsIn(results[i]), to[i], length_, 1);
      } else {
        copyMatrix(results[i], to[i], kind_ == Fourier::kRfft ? (length_ / 2) + 1 : length_, 2);
      }
    }
  }

  Fourier kind_;
  size_t length_;
  bool isHalved_;
  size_t pairs_;  // The length of the complex transform.
  size_t taken_;  // Positions of the input that count.
  DType dtype_;
  const Tensor* window_;
  const kernels::FourierKernels& steps_;
  const Plan& plan_;
};

}  // namespace

void transformLines(Fourier kind, const Tensor& out, const Tensor& x, size_t length, const Tensor* window) {
  const LoopNest nest(out.shape(), {&x, &out}, 2);
  const size_t given = std::min<int64_t>(x.shape()[x.rank() - 2], length);
  const bool isHalved = (kind == Fourier::kRfft || kind == Fourier::kIrfft) && length % 2 == 0;
  const Plan::Key key{isHalved ? length / 2 : length, isHalved, nest.iterations() == 1, out.dtype()};
  // A stream asks for one short line after another, whose plan takes longer than its transform.
  static std::unique_ptr<Plan> last;
  std::unique_ptr<Plan> own;
  std::unique_ptr<Plan>& plan = key.pairs <= kLongestKeptPlan ? last : own;
  if (!plan || plan->key != key) plan = std::make_unique<Plan>(key);
  LineTransformer(kind, length, given, *plan, window).run(out, x, nest);
}

}  // namespace ht
