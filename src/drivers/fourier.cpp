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

// Pairs that share one turn of the untangling's roots.
constexpr size_t kUntangledPairs = 512;

// A few lines, each a matrix of [positions, parts].
struct Lines {
  Matrix first;
  size_t step;

  [[nodiscard]] Matrix operator[](size_t i) const { return first.movedBy(i * step); }
  [[nodiscard]] Matrix asRows() const { return {first.data, first.dtype, step, byteSize(first.dtype)}; }
};

// An even number of real values is transformed as half as many complex ones. An odd number gets imaginary
// parts of 0. Two real lines never share a complex one, which would let the errors of one swamp the other.
class LineTransformer {
 public:
  LineTransformer(Fourier kind, size_t length, size_t given, size_t lines, DType dtype, const Tensor* window)
      : kind_(kind),
        length_(length),
        isHalved_((kind == Fourier::kRfft || kind == Fourier::kIrfft) && length % 2 == 0),
        pairs_(isHalved_ ? length / 2 : length),
        taken_(std::min(given, kind == Fourier::kIrfft ? (length / 2) + 1 : length)),
        dtype_(dtype),
        window_(window),
        crew_{.isPool = pairs_ > kLongestSharedLine},
        steps_(kernels::fourierKernels(byteSize(dtype))),
        transform_(Transform::plan(pairs_, lines, dtype, crew_)),
        roots_(isHalved_ ? length : 1),
        firstRoots_(2 * kUntangledPairs * byteSize(dtype)) {
    const size_t lanes = kernels::kPositionBytes / (2 * byteSize(dtype));
    const size_t count = isHalved_ ? divideUp(std::min(kUntangledPairs, pairs_ / 2), lanes) : 0;
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Matrix to{firstRoots_.data() + (lane * byteSize(dtype)), dtype, kernels::kPositionBytes, kernels::kPositionBytes / 2};
      roots_.write(std::min(1 + lane, pairs_), lanes, count, to);
    }
  }

  void run(const Tensor& out, const Tensor& x, LoopNest nest) const {
    const LoopNest::Loop inner = nest.takeInner();
    const size_t batch = transform_->batch;
    const size_t batches = divideUp(inner.size, batch);
    const size_t chunks = nest.iterations() * batches;
    const int64_t rowBytes = (int64_t{pairs_} + 1) * 2 * byteSize(dtype_);
    const Lines from{Matrix::of(x), inner.steps[0]};
    const Lines to{Matrix::of(out), inner.steps[1]};
    const bool needsRows = !readsInPlace(from) || !writesInPlace(to);
    const int64_t rows = (needsRows ? batch : 0) + (window_ != nullptr ? 2 : 0);
    const Slots slots(crew_.isPool ? 1 : chunks, transform_->scratchBytes + (rows * rowBytes));
    const auto runChunk = [&](size_t chunk, size_t slot) {
      const size_t first = chunk % batches * batch;
      const Offsets offsets = nest.offsets(chunk / batches);
      std::byte* scratch = slots.data(slot);
      const Lines staged{Matrix::dense(scratch + transform_->scratchBytes, dtype_, 2), static_cast<size_t>(rowBytes)};
      runBatch({from[first].movedBy(offsets[0]), from.step}, {to[first].movedBy(offsets[1]), to.step},
               std::min(batch, inner.size - first), staged, scratch);
    };
    if (crew_.isPool) return Crew{}.run(chunks, 0, runChunk);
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
      const void* const factors[] = {stage(from.transposed(), 1, length_, dtype_, spare[0].data), window_->data()};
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
    crew_.run(divideUp(pairs_ / 2, kUntangledPairs), 0.5 * pairs_, [&](size_t chunk, size_t /*thread*/) {
      const size_t done = chunk * kUntangledPairs;
      const auto [re, im] = roots_.at(done);
      steps_.untangle({pairs.at(done + 1, 0).data, pairs.at(pairs_ - done - 1, 0).data,
                       std::min(kUntangledPairs, (pairs_ / 2) - done), firstRoots_.data(), {re, im}, scale, isInverse});
    });
  }

  // The first entry of a real signal's transform is real.
  void dropFirstImaginary(const Matrix& pairs) const { std::memset(pairs.at(0, 1).data, 0, pairs.columnStep); }

  void runBatch(const Lines& from, const Lines& to, size_t count, const Lines& staged, std::byte* scratch) const {
    const bool isRead = readsInPlace(from);
    const bool isWritten = writesInPlace(to);
    for (size_t i = 0; i < count && !isRead; ++i) {
      stageLine(from[i], staged[i], {staged[transform_->batch], staged.step});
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
    transform_->run((isRead ? from : staged).asRows(), results.asRows(), count, scratch);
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
  Crew crew_;
  const kernels::FourierKernels& steps_;
  std::unique_ptr<Transform> transform_;
  Roots roots_;
  Scratch firstRoots_;
};

}  // namespace

void transformLines(Fourier kind, const Tensor& out, const Tensor& x, size_t length, const Tensor* window) {
  const LoopNest nest(out.shape(), {&x, &out}, 2);
  const size_t given = std::min<int64_t>(x.shape()[x.rank() - 2], length);
  LineTransformer(kind, length, given, nest.iterations(), out.dtype(), window).run(out, x, nest);
}

}  // namespace ht
