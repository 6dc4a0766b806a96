#include "kernels/fourier.h"

#include <algorithm>
#include <cstring>

#include "kernels/kernel.h"
#include "simd/complex.h"

namespace ht::kernels {
namespace {

using namespace simd;

template <class T>
T* elements(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}

template <class T>
const T* elements(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

// Calls butterfly(read(r), write(r, value)) for each group of `radix` positions. Writing applies the twiddle,
// which is loaded each time: there are no registers to keep it in.
template <class T, class Butterfly>
[[gnu::always_inline]] void forEachButterfly(const FourierPass& pass, size_t radix,
                                             const Butterfly& butterfly) {
  const size_t step = pass.remaining * kPositionBytes;
  const size_t rootStep = pass.done * 2 * sizeof(T);
  const size_t lastTurn = pass.remaining * rootStep;
  const bool hasTwiddles = pass.remaining > 1;
  const T* const roots = elements<T>(pass.roots);
  T* first = elements<T>(pass.bundle);
  const T* const end = offsetBy(first, radix * step * pass.done);
  for (; first != end; first = offsetBy(first, (radix - 1) * step)) {
    size_t turn = 0;
#pragma clang loop unroll(disable)
    do {
      butterfly([&](size_t r) { return Complexes<T>::loadSplit(offsetBy(first, r * step)); },
                [&](size_t r, Complexes<T> value) {
                  if (r != 0 && hasTwiddles) value = value * Complexes<T>::repeat(offsetBy(roots, r * turn));
                  value.storeSplit(offsetBy(first, r * step));
                });
      first = offsetBy(first, kPositionBytes);
      turn += rootStep;
    } while (turn != lastTurn);
  }
}

template <class T>
[[gnu::noinline]] void passOfTwo(const FourierPass& pass) {
  forEachButterfly<T>(pass, 2, [](const auto& read, const auto& write) {
    const Complexes<T> a = read(0);
    const Complexes<T> b = read(1);
    write(0, a + b);
    write(1, a - b);
  });
}

template <class T>
[[gnu::noinline]] void passOfFour(const FourierPass& pass) {
  forEachButterfly<T>(pass, 4, [](const auto& read, const auto& write) {
    const Complexes<T> evenSum = read(0) + read(2);
    const Complexes<T> evenDifference = read(0) - read(2);
    const Complexes<T> oddSum = read(1) + read(3);
    const Complexes<T> oddDifference = read(1) - read(3);
    write(0, evenSum + oddSum);
    write(2, evenSum - oddSum);
    write(1, evenDifference.minusI(oddDifference));
    write(3, evenDifference.plusI(oddDifference));
  });
}

// Inputs r and radix - r meet the same cosines and opposite sines, and so do the outputs. That quarters the
// products. A kRadix of 0 stands for any.
template <class T, size_t kRadix>
[[gnu::noinline]] void passOfOdd(const FourierPass& pass) {
  constexpr size_t kMost = kRadix != 0 ? kRadix : kLargestRadix;
  const size_t radix = kRadix != 0 ? kRadix : pass.radix;
  T roots[kMost][2];
  for (size_t r = 0; r < radix; ++r)
    std::memcpy(roots[r], elements<T>(pass.roots) + (2 * r * pass.remaining * pass.done), sizeof(roots[r]));
  forEachButterfly<T>(pass, radix, [&](const auto& read, const auto& write) {
    const Complexes<T> first = read(0);
    Complexes<T> sums[kMost / 2];
    Complexes<T> differences[kMost / 2];
    Complexes<T> total = first;
    for (size_t r = 1; r <= radix / 2; ++r) {
      sums[r - 1] = read(r) + read(radix - r);
      differences[r - 1] = read(r) - read(radix - r);
      total = total + sums[r - 1];
    }
    write(0, total);
    for (size_t k = 1; k <= radix / 2; ++k) {
      Complexes<T> even = first.plusScaled(sums[0], splat(roots[k][0]));
      Complexes<T> odd = differences[0].scaled(splat(roots[k][1]));
      for (size_t r = 1, root = k; r < radix / 2; ++r) {
        root = root + k < radix ? root + k : root + k - radix;
        even = even.plusScaled(sums[r], splat(roots[root][0]));
        odd = odd.plusScaled(differences[r], splat(roots[root][1]));
      }
      write(k, even.plusI(odd));
      write(radix - k, even.minusI(odd));
    }
  });
}

// Only float32 has passes of their own for 3 and 5, since the download has a budget.
template <class T>
void runPass(const FourierPass& pass) {
  if (pass.radix == 4) return passOfFour<T>(pass);
  if (pass.radix == 2) return passOfTwo<T>(pass);
  if constexpr (sizeof(T) == 4) {
    if (pass.radix == 3) return passOfOdd<T, 3>(pass);
    if (pass.radix == 5) return passOfOdd<T, 5>(pass);
  }
  passOfOdd<T, 0>(pass);
}

// A vector of each line is a square, to be transposed. Missing lines repeat the last, and so does the last
// entry if it is odd.
template <class T, bool kBundles>
void moveLines(const LineBundle& lines, const uint32_t* order) {
  constexpr size_t kSide = kLanes<T>;
  constexpr size_t kEntries = kSide / 2;
  T* line[kSide];
#pragma unroll
  for (size_t i = 0; i < kSide; ++i)
    line[i] = elements<T>(offsetBy(lines.first, std::min(i, lines.lines - 1) * lines.lineStep));
  T* const bundle = elements<T>(lines.bundle);
  const size_t last = lines.length - kEntries;
#pragma clang loop unroll(disable)
  for (size_t next = 0; next < last + kEntries; next += kEntries) {
    const size_t k = std::min(next, last);
    const auto part = [&](size_t i) {
      return offsetBy(bundle, kBundles ? (k + (i / 2)) * kPositionBytes : order[k + (i / 2)]) +
             (i % 2 * kSide);
    };
    Vec<T> square[kSide];
#pragma unroll
    for (size_t i = 0; i < kSide; ++i) square[i] = load(kBundles ? line[i] + (2 * k) : part(i));
    transpose<T>(square);
#pragma unroll
    for (size_t i = 0; i < kSide; ++i) store(kBundles ? part(i) : line[i] + (2 * k), square[i]);
  }
}

template <class T, bool kGathers>
void moveColumns(const ColumnBundles& columns, const uint32_t* order) {
  const auto [corner, rowStep, rows, count, bundles, bundleStep] = columns;
  const size_t whole = count / kLanes<T> * kPositionBytes;
  const size_t rest = count % kLanes<T> * 2 * sizeof(T);
  for (size_t row = 0; row < rows; ++row) {
    T* pairs = elements<T>(corner + (row * rowStep));
    T* position = elements<T>(bundles + (kGathers ? row * kPositionBytes : order[row]));
    const auto move = [&](T* line) {
      if (kGathers) Complexes<T>::loadPairs(line).storeSplit(position);
      if (!kGathers) Complexes<T>::loadSplit(position).storePairs(line);
    };
#pragma clang loop unroll(disable)
    for (const T* end = offsetBy(pairs, whole); pairs != end; pairs += 2 * kLanes<T>) {
      move(pairs);
      position = offsetBy(position, bundleStep);
    }
    if (rest == 0) continue;
    T padded[2 * kLanes<T>] = {};
    if (kGathers) std::memcpy(padded, pairs, rest);
    move(padded);
    if (!kGathers) std::memcpy(pairs, padded, rest);
  }
}

template <class T>
void twist(const Twist& step, const uint32_t* order) {
  const auto [from, twiddles, turns, positions, to, bundleStep] = step;
  constexpr size_t kSide = kLanes<T>;
  T* bundle = elements<T>(to);
  for (size_t k = 0; k < positions; k += kSide, bundle = offsetBy(bundle, bundleStep)) {
    Vec<T> re[kSide];
    Vec<T> im[kSide];
#pragma unroll
    for (size_t i = 0; i < kSide; ++i) {
      const size_t at = (k + i) * kPositionBytes;
      const Complexes<T> factor = Complexes<T>::loadSplit(elements<T>(twiddles + at)) *
                                  Complexes<T>::repeat(elements<T>(turns) + (2 * (k + i)));
      const Complexes<T> value = Complexes<T>::loadSplit(elements<T>(from + order[k + i])) * factor;
      re[i] = value.re;
      im[i] = value.im;
      settle(re[i]);
      settle(im[i]);
    }
    transpose<T>(re);
    transpose<T>(im);
#pragma unroll
    for (size_t i = 0; i < kSide; ++i) Complexes<T>{re[i], im[i]}.storeSplit(bundle + (2 * kSide * i));
  }
}

// With a = Z[k], b the conjugate of Z[h - k], and w the root: X[k] = (a + b) / 2 - i w (a - b) / 2, and X[h -
// k] is the conjugate of the same with a plus.
template <class T>
void untangle(const Untangling& step) {
  constexpr size_t kValues = 2 * kLanes<T>;
  const auto half = static_cast<T>(step.scale / 2);
  const Complexes<T> turn{splat(static_cast<T>(step.turn[1] * half)),
                          splat(static_cast<T>(-step.turn[0] * half))};
  const bool isInverse = step.isInverse;
  T* low = elements<T>(step.low);
  T* high = elements<T>(step.high) + 2;
  const T* roots = elements<T>(step.roots);
  for (const T* end = roots + (step.count / kLanes<T> * kValues); roots != end;
       roots += kValues, low += kValues) {
    high -= kValues;
    const Complexes<T> a = Complexes<T>::loadPairs(low);
    const Complexes<T> b = Complexes<T>::template loadPairs<true>(high);
    Complexes<T> sum = Complexes<T>{a.re + b.re, a.im - b.im}.scaled(splat(half));
    Complexes<T> difference{a.re - b.re, a.im + b.im};
    if (isInverse) {
      sum.im = -sum.im;
      difference.re = -difference.re;
    }
    const Complexes<T> turned = difference * (Complexes<T>::loadSplit(roots) * turn);
    (sum + turned).storePairs(low);
    Complexes<T>{sum.re - turned.re, turned.im - sum.im}.template storePairs<true>(high);
  }
  const size_t rest = 2 * (step.count % kLanes<T>);
  if (rest == 0) return;
  T padded[2 * kValues] = {};
  T* const paddedEnd = std::end(padded);
  std::memcpy(padded, low, rest * sizeof(T));
  std::memcpy(paddedEnd - rest, high - rest, rest * sizeof(T));
  Untangling last = step;
  last.low = reinterpret_cast<std::byte*>(padded);
  last.high = reinterpret_cast<std::byte*>(paddedEnd - 2);
  last.count = kLanes<T>;
  last.roots = reinterpret_cast<const std::byte*>(roots);
  untangle<T>(last);
  std::memcpy(low, padded, rest * sizeof(T));
  std::memcpy(high - rest, paddedEnd - rest, rest * sizeof(T));
}

template <class T>
void untangleEnds(std::byte* line, size_t half, double scale, bool isInverse) {
  T* first = elements<T>(line);
  T* last = first + (2 * half);
  const T a = first[0];
  const T b = isInverse ? last[0] : first[1];
  const auto factor = static_cast<T>(isInverse ? scale / 2 : scale);
  first[0] = (a + b) * factor;
  first[1] = last[1] = 0;
  (isInverse ? first[1] : last[0]) = (a - b) * factor;
}

template <class T>
void multiply(const std::byte* left, const std::byte* right, std::byte* results, size_t count) {
  const T* a = elements<T>(left);
  const T* b = elements<T>(right);
  T* to = elements<T>(results);
  size_t i = 0;
  for (; i + (2 * kLanes<T>) <= 2 * count; i += 2 * kLanes<T>)
    (Complexes<T>::loadPairs(a + i) * Complexes<T>::loadPairs(b + i)).storePairs(to + i);
#pragma clang loop unroll(disable) vectorize(disable)
  for (; i < 2 * count; i += 2) {
    const T re = (a[i] * b[i]) - (a[i + 1] * b[i + 1]);
    to[i + 1] = (a[i] * b[i + 1]) + (a[i + 1] * b[i]);
    to[i] = re;
  }
}

template <class T>
void reverse(std::byte* line, size_t count, double scale) {
  const auto factor = static_cast<T>(scale);
  T* low = elements<T>(line);
  T* high = low + (2 * count);
  low[0] *= factor;
  low[1] *= factor;
#pragma clang loop unroll(disable) vectorize(disable)
  while ((low += 2) <= (high -= 2)) {
    const T values[] = {low[0], low[1], high[0], high[1]};
    high[0] = values[0] * factor;
    high[1] = values[1] * factor;
    low[0] = values[2] * factor;
    low[1] = values[3] * factor;
  }
}

template <class T>
constexpr FourierKernels kKernels{
    .pass = runPass<T>,
    .bundle = [](const LineBundle& lines) { moveLines<T, true>(lines, nullptr); },
    .unbundle = moveLines<T, false>,
    .gather = [](const ColumnBundles& columns) { moveColumns<T, true>(columns, nullptr); },
    .scatter = moveColumns<T, false>,
    .twist = twist<T>,
    .untangle = untangle<T>,
    .untangleEnds = untangleEnds<T>,
    .multiply = multiply<T>,
    .reverse = reverse<T>};

}  // namespace

const FourierKernels& fourierKernels(size_t elementBytes) {
  return elementBytes == 4 ? kKernels<float> : kKernels<double>;
}

}  // namespace ht::kernels
