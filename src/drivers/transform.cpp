#include "drivers/transform.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/heap.h"
#include "base/parallel.h"
#include "drivers/roots.h"
#include "kernels/fourier.h"

namespace ht {
namespace {

using kernels::kPositionBytes;

size_t lanesOf(DType dtype) { return kPositionBytes / (2 * byteSize(dtype)); }

// The next pass for what is left of a length, or 0 if that has no small factor.
// A lone 2 goes first, since the last pass has no twiddles and should be the widest.
size_t nextRadix(size_t length) {
  if (length % 2 == 0) return std::countr_zero(length) % 2 == 0 ? 4 : 2;
  for (size_t radix = 3; radix <= kernels::kLargestRadix; radix += 2) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

bool hasSmallFactors(size_t length) {
  while (length > 1 && nextRadix(length) != 0) length /= nextRadix(length);
  return length == 1;
}

// Whole bundles, each transformed on its own.
class BundleTransform final : public Transform {
 public:
  BundleTransform(size_t length, DType dtype)
      : length_(length),
        steps_(kernels::fourierKernels(byteSize(dtype))),
        roots_(2 * length * byteSize(dtype)),
        order_(sizeof(uint32_t) * roundUp(length, 4)) {
    batch = lanesOf(dtype);
    scratchBytes = bundleStep();
    Roots(length).write(0, 1, length, Matrix::dense(roots_.data(), dtype, 2));
    auto* order = order_.data<uint32_t>();
    std::fill_n(order, roundUp(length, 4), 0);
    forEachPass(nullptr, [&](const kernels::FourierPass& pass) {
      for (size_t k = pass.done; k < pass.done * pass.radix; ++k)
        order[k] = order[k - pass.done] + (pass.remaining * kPositionBytes);
    });
  }

  // Padded to whole vectors of positions, and then so that bundles do not share their cache sets.
  [[nodiscard]] size_t bundleStep() const { return (roundUp(length_, 4) + 10) * kPositionBytes; }
  [[nodiscard]] const uint32_t* order() const { return order_.data<uint32_t>(); }

  void runBundle(std::byte* bundle) const { forEachPass(bundle, steps_.pass); }

  void run(const Matrix& from, const Matrix& to, size_t lines, std::byte* scratch) const override {
    if (length_ == 1) {
      if (from.data != to.data) copyMatrix(from, to, lines, 2);
      return;
    }
    steps_.bundle({from.data, from.rowStep, lines, length_, scratch});
    runBundle(scratch);
    steps_.unbundle({to.data, to.rowStep, lines, length_, scratch}, order());
  }

 private:
  template <class Visit>
  void forEachPass(std::byte* bundle, const Visit& visit) const {
    for (size_t remaining = length_, done = 1; remaining > 1;) {
      const size_t radix = nextRadix(remaining);
      remaining /= radix;
      visit({bundle, roots_.data(), radix, remaining, done});
      done *= radix;
    }
  }

  size_t length_;
  const kernels::FourierKernels& steps_;
  Scratch roots_;
  Scratch order_;
};

// One long line as a matrix (Bailey's four steps): its columns are transformed as bundles, twisted and
// transposed, and the new columns are transformed too. Each bundle stays in the cache throughout.
class SplitTransform final : public Transform {
 public:
  SplitTransform(size_t rows, size_t columns, DType dtype, Crew crew)
      : rows_(rows),
        columns_(columns),
        dtype_(dtype),
        crew_(crew),
        down_(rows, dtype),
        across_(columns, dtype),
        roots_(rows * columns),
        twiddles_(kBundles * down_.bundleStep()),
        threadBytes_((kBundles + 1) * across_.bundleStep()) {
    const size_t lanes = lanesOf(dtype);
    scratchBytes =
        (int64_t{across_.bundleStep()} * divideUp(rows, lanes)) + (int64_t{threadBytes_} * crew.size());
    std::memset(twiddles_.data(), 0, kBundles * down_.bundleStep());
    for (size_t column = 0; column < std::min(kBundles * lanes, columns); ++column) {
      std::byte* lane =
          twiddles_.data() + (column / lanes * down_.bundleStep()) + (column % lanes * byteSize(dtype));
      roots_.write(0, column, rows, {lane, dtype, kPositionBytes, kPositionBytes / 2});
    }
  }

  void run(const Matrix& from, const Matrix& to, size_t /*lines*/, std::byte* scratch) const override {
    const kernels::FourierKernels& steps = kernels::fourierKernels(byteSize(dtype_));
    const size_t lanes = lanesOf(dtype_);
    const size_t width = kBundles * lanes;
    const size_t pairBytes = 2 * byteSize(dtype_);
    const size_t step = across_.bundleStep();
    std::byte* middle = scratch + (threadBytes_ * crew_.size());
    const double cost = transformNanoseconds(rows_ * columns_) / 2;

    crew_.run(divideUp(columns_, width), cost, [&](size_t chunk, size_t thread) {
      std::byte* bundles = scratch + (thread * threadBytes_);
      std::byte* turns = bundles + (kBundles * step);
      const size_t first = chunk * width;
      const size_t count = std::min(width, columns_ - first);
      steps.gather({from.data + (first * pairBytes), columns_ * pairBytes, rows_, count, bundles, step});
      roots_.write(0, first, rows_, Matrix::dense(turns, dtype_, 2));
      std::memset(turns + (rows_ * pairBytes), 0, kPositionBytes);
      for (size_t i = 0; i * lanes < count; ++i) {
        down_.runBundle(bundles + (i * step));
        steps.twist({bundles + (i * step), twiddles_.data() + (i * down_.bundleStep()), turns, rows_,
                     middle + ((first + (i * lanes)) * kPositionBytes), step},
                    down_.order());
      }
    });

    crew_.run(divideUp(rows_, width), cost, [&](size_t chunk, size_t /*thread*/) {
      const size_t first = chunk * width;
      const size_t count = std::min(width, rows_ - first);
      std::byte* bundles = middle + (chunk * kBundles * step);
      for (size_t i = 0; i * lanes < count; ++i) across_.runBundle(bundles + (i * step));
      steps.scatter({to.data + (first * pairBytes), rows_ * pairBytes, columns_, count, bundles, step},
                    across_.order());
    });
  }

 private:
  // Moved together, so that each row's part is four whole cache lines.
  static constexpr size_t kBundles = 8;

  size_t rows_;  // At most columns_.
  size_t columns_;
  DType dtype_;
  Crew crew_;
  BundleTransform down_;
  BundleTransform across_;
  Roots roots_;
  Scratch twiddles_;  // For the first kBundles. Later ones differ by a turn for each row.
  size_t threadBytes_;
};

// Any length, as a convolution of a convenient one (Bluestein): jk = (j^2 + k^2 - (k - j)^2) / 2.
class ChirpTransform final : public Transform {
 public:
  ChirpTransform(size_t length, bool isLone, DType dtype, Crew crew)
      : length_(length),
        dtype_(dtype),
        chirp_(int64_t{2} * length * byteSize(dtype)),
        padded_(convenientLength((2 * length) - 1)),
        spectrum_(int64_t{2} * padded_ * byteSize(dtype)),
        inner_(plan(padded_, isLone, dtype, crew)) {
    batch = inner_->batch;
    scratchBytes = inner_->scratchBytes + (int64_t{2} * batch * padded_ * byteSize(dtype));
    const Matrix chirp = Matrix::dense(chirp_.data(), dtype, 2);
    const Matrix spectrum = Matrix::dense(spectrum_.data(), dtype, 2);
    const size_t order = 2 * length;
    const Roots roots(order);
    std::memset(spectrum.data, 0, padded_ * spectrum.rowStep);
    for (size_t j = 0, square = 0; j < length; square = (square + (2 * j++) + 1) % order) {
      roots.write(square, 0, 1, chirp.at(j, 0));
      roots.write(square == 0 ? 0 : order - square, 0, 1, spectrum.at(j, 0));
    }
    copyMatrix(spectrum.at(1, 0),
               {spectrum.at(padded_ - 1, 0).data, dtype, -spectrum.rowStep, spectrum.columnStep}, length - 1,
               2);
    const Scratch scratch(inner_->scratchBytes);
    inner_->run(spectrum, spectrum, 1, scratch.data());
  }

  void run(const Matrix& from, const Matrix& to, size_t lines, std::byte* scratch) const override {
    const kernels::FourierKernels& steps = kernels::fourierKernels(byteSize(dtype_));
    const Matrix rows = Matrix::dense(scratch + inner_->scratchBytes, dtype_, 2 * padded_);
    for (size_t i = 0; i < lines; ++i) {
      steps.multiply(from.at(i, 0).data, chirp_.data(), rows.at(i, 0).data, length_);
      std::memset(rows.at(i, 2 * length_).data, 0, 2 * (padded_ - length_) * rows.columnStep);
    }
    inner_->run(rows, rows, lines, scratch);
    for (size_t i = 0; i < lines; ++i)
      steps.multiply(rows.at(i, 0).data, spectrum_.data(), rows.at(i, 0).data, padded_);
    inner_->run(rows, rows, lines, scratch);
    for (size_t i = 0; i < lines; ++i) {
      steps.reverse(rows.at(i, 0).data, padded_, 1.0 / padded_);
      steps.multiply(rows.at(i, 0).data, chirp_.data(), to.at(i, 0).data, length_);
    }
  }

 private:
  // The least power of two, times 1, 3, 5, 9 or 15, that is long enough.
  static size_t convenientLength(size_t least) {
    size_t best = SIZE_MAX;
    for (const size_t odd : {1, 3, 5, 9, 15})
      best = std::min(best, odd * std::bit_ceil(divideUp(least, odd)));
    return best;
  }

  size_t length_;
  DType dtype_;
  Scratch chirp_;  // e^(-pi i j^2 / length)
  size_t padded_;
  Scratch spectrum_;  // Of the chirp's conjugate.
  std::unique_ptr<Transform> inner_;
};

}  // namespace

size_t Crew::size() const { return isPool ? threadCount() : 1; }

void Crew::run(size_t chunks, double nanoseconds, FunctionRef<void(size_t, size_t)> body) const {
  if (isPool) return parallelFor(chunks, nanoseconds, body);
  for (size_t chunk = 0; chunk < chunks; ++chunk) body(chunk, 0);
}

double transformNanoseconds(size_t length) { return 0.25 * length * (std::bit_width(length) + 4); }

std::unique_ptr<Transform> Transform::plan(size_t length, bool isLone, DType dtype, Crew crew) {
  // Above the first, a bundle leaves the L2 cache. From the second, splitting pays for lanes that would idle.
  constexpr size_t kLongestBundle = 8192;
  constexpr size_t kLongestLoneBundle = 255;
  if (!hasSmallFactors(length)) return std::make_unique<ChirpTransform>(length, isLone, dtype, crew);
  if (length <= (isLone ? kLongestLoneBundle : kLongestBundle))
    return std::make_unique<BundleTransform>(length, dtype);
  auto rows = static_cast<size_t>(__builtin_sqrt(length));
  while (length % rows != 0) --rows;
  return std::make_unique<SplitTransform>(rows, length / rows, dtype, crew);
}

}  // namespace ht
