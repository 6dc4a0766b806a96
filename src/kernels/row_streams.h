#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/gemv.h"
#include "simd/vec.h"

namespace ht::kernels {

// Room for one step of a kernel.
struct alignas(16) PaddedRow {
  std::byte bytes[32];
};

// Rows for a kernel that reads several side by side, one of each stream in a turn. Those lie far apart, so
// that each stream runs on in order, and together they keep the memory system busy.
struct RowStreams {
  static constexpr size_t kMost = 6;
  static constexpr size_t kMostTurns = 256;

  size_t turns;
  size_t length;  // At least a step. A last step that is not whole overlaps the one before it.
  const std::byte* rows[kMost][kMostTurns];
  float results[kMost][kMostTurns];
  float squares[kMost][kMostTurns];
  PaddedRow unseen;  // All ones in the bytes of that last step that the one before it did not take.
  PaddedRow lastSteps[kMost];

  // A stand-in for the row of stream r, good only past its whole steps. There it holds the last step, with
  // zeros for the overlap, so a kernel needs no second copy of its loop.
  template <size_t kStep, class Element>
  const Element* withLastStep(const Element* row, size_t r) {
    constexpr size_t kBytes = kStep * sizeof(Element);
    using Word = std::conditional_t<kBytes == 8, uint64_t, simd::U32>;
#pragma unroll
    for (size_t done = 0; done < kBytes; done += sizeof(Word)) {
      Word word;
      Word mask;
      std::memcpy(&word, offsetBy(row + (length - kStep), done), sizeof(Word));
      std::memcpy(&mask, unseen.bytes + done, sizeof(Word));
      word &= mask;
      std::memcpy(lastSteps[r].bytes + done, &word, sizeof(Word));
    }
    return offsetBy(reinterpret_cast<const Element*>(&lastSteps[r]), -(length / kStep * kBytes));
  }
};

struct StreamKernel {
  // Gives whether it misread an infinity or a NaN. `query` is its own business.
  bool (*run)(RowStreams& streams, const void* query);
  size_t streams;
  size_t step;  // In elements, of at most 32 bytes in all.
};

// A query lies as the steps meet it: the elements of an overlapping last step are moved up, behind zeros.
constexpr size_t steppedPosition(size_t i, size_t length, size_t step) {
  return length > step && i >= length - (length % step) ? i + step - (length % step) : i;
}

// A copy of a row that is shorter than a step, with zeros after it.
const std::byte* padRow(const std::byte* row, size_t bytes, PaddedRow& padded);

// Deals the rows out, runs the kernel and collects what it wrote. `squares` may be null. Gives whether the
// kernel misread a value.
bool streamRows(const StoredRows& rows, const StreamKernel& kernel, const void* query, float* results,
                float* squares);

// Writes the lanes of `values` to four streams from `first` on, as far as there are kCount.
template <size_t kCount>
void scatter(simd::F32 values, float (*to)[RowStreams::kMostTurns], size_t first, size_t turn) {
#pragma unroll
  for (size_t r = first; r < first + 4 && r < kCount; ++r) to[r][turn] = values[r - first];
}

}  // namespace ht::kernels
