#pragma once

#include <cstddef>
#include <cstring>

#include "kernels/gemv.h"

namespace ht::kernels {

// Room for the last few elements of a row, so that they can be read as a whole step.
struct alignas(16) Tail {
  std::byte bytes[32];
};

// Out of line, since every kernel would otherwise hold a copy for each of its rows.
[[gnu::noinline]] inline const void* padTail(const void* from, size_t bytes, Tail& tail) {
  const auto* in = static_cast<const std::byte*>(from);
  tail = {};
  size_t done = 0;
#pragma unroll
  for (size_t piece = 16; piece > 0; piece /= 2) {
    if ((bytes & piece) != 0) std::memcpy(tail.bytes + done, in + done, piece);
    done += bytes & piece;
  }
  return &tail;
}

// Rows that a kernel reads side by side. They lie far apart, so that each is a stream that runs on in order,
// and together they keep the memory system busy.
template <class Element, size_t kCount>
class RowStreams {
 public:
  // How many turns take all the rows.
  static size_t turns(const StoredRows& rows) { return (rows.count + kCount - 1) / kCount; }

  RowStreams(const StoredRows& rows, size_t turn) : turn_(turn), spacing_(turns(rows)), count_(rows.count) {
#pragma unroll
    for (size_t r = 0; r < kCount; ++r) row_[r] = rows.row(index(r));
  }

  // A stream that has run out repeats the first.
  [[nodiscard]] size_t index(size_t r) const {
    return turn_ + (r * spacing_) < count_ ? turn_ + (r * spacing_) : turn_;
  }

  [[nodiscard]] const Element* at(size_t r, size_t i) const {
    return static_cast<const Element*>(offsetBy(row_[r], i * sizeof(Element)));
  }

  // From now on, at(r, start) gives the `count` elements from there, and zeros after them.
  void padFrom(size_t start, size_t count, Tail* tails) {
#pragma unroll
    for (size_t r = 0; r < kCount; ++r)
      row_[r] = offsetBy(padTail(at(r, start), count * sizeof(Element), tails[r]), -start * sizeof(Element));
  }

 private:
  const void* row_[kCount];
  size_t turn_;
  size_t spacing_;
  size_t count_;
};

}  // namespace ht::kernels
