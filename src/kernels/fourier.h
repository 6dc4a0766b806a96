#pragma once

#include <cstddef>
#include <cstdint>

// The steps of a fast Fourier transform.
//
// A *line* is complex numbers as users have them: real, imaginary, real, and so on. A *bundle* is as many
// lines as a vector has lanes, side by side: a position is a vector of real parts and one of imaginary parts.
// So transforming a bundle takes no shuffle, whatever its length.
namespace ht::kernels {

inline constexpr size_t kPositionBytes = 32;

// Above this, a prime factor takes longer than Bluestein's convolution does.
inline constexpr size_t kLargestRadix = 61;

// One pass, in place, over a bundle of radix * remaining * done positions. After the last, the positions are
// in the order of their reversed digits. The steps that read them take an `order`: each one's offset in
// bytes.
struct FourierPass {
  std::byte* bundle;
  const std::byte* roots;  // A line of e^(-2 pi i k / length).
  size_t radix;            // 2, 4 or odd.
  size_t remaining;        // The product of the later passes' radices,
  size_t done;             // and of the earlier ones'.
};

// Up to a bundle's worth of lines, of at least two entries.
struct LineBundle {
  std::byte* first;
  size_t lineStep;
  size_t lines;
  size_t length;
  std::byte* bundle;
};

// Neighbouring columns of a matrix of complex numbers, and a bundle for each vector's worth of them.
struct ColumnBundles {
  std::byte* corner;
  size_t rowStep;
  size_t rows;
  size_t columns;
  std::byte* bundles;
  size_t bundleStep;
};

// Between the two halves of a long transform: position k of `from` is multiplied by that of `twiddles` and by
// turns[k]. Its lanes then become positions, and k picks a bundle of `to` and a lane.
struct Twist {
  const std::byte* from;
  const std::byte* twiddles;
  const std::byte* turns;  // A line.
  size_t positions;        // The twiddles, the turns and the order are padded to a vector's worth.
  std::byte* to;
  size_t bundleStep;
};

// 2h real values, read as h complex ones, have a transform Z whose entries k and h - k give those of the real
// transform. The same step, with its inputs swapped, goes back. It does `count` pairs in place, from `low` up
// and from `high` down.
struct Untangling {
  std::byte* low;
  std::byte* high;
  size_t count;
  const std::byte* roots;  // A bundle whose lanes count on: with `turn`, e^(-pi i k / h) for each pair.
  double turn[2];
  double scale;
  bool isInverse;
};

struct FourierKernels {
  void (*pass)(const FourierPass&);
  void (*bundle)(const LineBundle&);
  void (*unbundle)(const LineBundle&, const uint32_t* order);
  void (*gather)(const ColumnBundles&);  // Unused lanes get zeros.
  void (*scatter)(const ColumnBundles&, const uint32_t* order);
  void (*twist)(const Twist&, const uint32_t* order);
  void (*untangle)(const Untangling&);

  // The entries 0 and h that `untangle` leaves.
  void (*untangleEnds)(std::byte* line, size_t half, double scale, bool isInverse);

  // Of two lines. `to` may be either.
  void (*multiply)(const std::byte* a, const std::byte* b, std::byte* to, size_t count);

  // Swaps entries k and count - k, and scales all. That turns a forward transform into an inverse one.
  void (*reverse)(std::byte* line, size_t count, double scale);
};

// For float32 and float64.
const FourierKernels& fourierKernels(size_t elementBytes);

}  // namespace ht::kernels
