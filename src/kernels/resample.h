#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/copy.h"

// The two passes of a separable filter, for floats and for bytes.
namespace ht::kernels {

// The inputs of one result. Its weights are a row of a table.
struct Taps {
  uint32_t first;
  uint32_t count;

  [[nodiscard]] size_t end() const { return first + count; }
};

// Floats are blended this many bytes of a row at a time.
inline constexpr size_t kBlendBytes = 64;

struct BlendKernels {
  // The weighted sum of `count` rows of at least kBlendBytes.
  void (*down)(const std::byte* rows, size_t rowStep, const std::byte* weights, size_t count, std::byte* to,
               size_t bytes);

  // The same along lines that lie side by side, so that a position is kBlendBytes. `lines` starts at position
  // `origin`.
  void (*across)(const std::byte* lines, size_t origin, const Taps* taps, const std::byte* weights,
                 size_t weightStep, std::byte* to, size_t results);
};

// For float32 and float64.
const BlendKernels& blendKernels(size_t elementBytes);

// Bytes are filtered in fixed point, with int16 weights that have `precision` bits after the point. Each pass
// rounds and clamps. Between the two, each four rows are woven into one: a word for each column.
struct FixedFilter {
  const Taps* taps;
  const int16_t* weights;
  size_t weightStep;  // In elements.
  int precision;
};

inline constexpr size_t kWovenRows = 4;
inline constexpr size_t kTapsAtOnce = 8;
inline constexpr size_t kWovenColumns = 16;

// Woven rows, each padded to a multiple of kWovenColumns, in a ring that holds the latest.
struct WovenRing {
  const uint32_t* words;
  size_t rowLength;
  size_t rows;
};

struct ByteKernels {
  // Makes kWovenRows lines of as many rows. If there are fewer, the last repeats.
  void (*widen)(const Grid& from, size_t rows, size_t columns, int16_t* lines, size_t lineStep);

  // Filters those lines. Taps are read kTapsAtOnce at a time, so the weights and the lines must be padded for
  // that.
  void (*across)(const int16_t* lines, size_t lineStep, const FixedFilter& filter, uint32_t* woven,
                 size_t results);

  // Gives one row. Its taps start at a multiple of kWovenRows, and its weights are padded to one.
  void (*down)(const WovenRing& ring, const FixedFilter& filter, size_t row, uint8_t* to, size_t columns);
};

// A table, or Binaryen would inline them into their one caller, which runs too seldom to be optimised.
extern const ByteKernels kByteKernels;

}  // namespace ht::kernels
