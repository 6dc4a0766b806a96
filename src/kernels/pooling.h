#pragma once

#include <cstddef>
#include <cstdint>

namespace ht::kernels {

enum class Merge : uint8_t {
  kSum,
  kQuickLargest,  // May lose a NaN.
  kLargest,       // Takes several times as long.
};

// Merges three matrices of float32 into one, which may be the first. There are at least four columns.
struct MergePass {
  const float* from[3];
  size_t fromSteps[3];  // In bytes, as is the other.
  float* to;
  size_t toStep;
  size_t rows;
  size_t columns;
};

// With kQuickLargest, gives whether there may have been a NaN.
bool mergeRows(const MergePass& pass, Merge merge);

// The same for every other column. It reads one value past the last that counts, and looks for no NaN.
void mergeEveryOther(const MergePass& pass, Merge merge);

// The usual maximum, with a stride of 2, in one pass. Result i merges the columns 2i and 2i + 1.
struct Halving {
  size_t inputs;     // At least 8. The last result may reach past them.
  bool isWide;       // Result i also merges column 2i - 1,
  bool hasMinusOne;  // which for the first may be padding.
};

// Gives whether there may have been a NaN, which it loses.
bool halveByLargest(const MergePass& pass, const Halving& halving);

}  // namespace ht::kernels
