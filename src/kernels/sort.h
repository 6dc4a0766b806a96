#pragma once

#include <cstddef>
#include <cstdint>

// A stable radix sort of elements as they are stored.
namespace ht::kernels {

// Elements that lie `step` bytes apart.
struct Line {
  std::byte* data;
  size_t step;
};

// How the bits of an element rank.
struct Order {
  size_t bytes;
  uint64_t sign = 0;              // A float's sign bit; else 0, and the whole element is its magnitude.
  uint64_t largest = UINT64_MAX;  // Greater magnitudes are all equal: NaN, or true.
  uint64_t flip = 0;              // The bits to invert, for a signed integer or for descending order.
  bool beyondFirst = false;       // Where those greater magnitudes go.
};

// Write the elements of `from` in order, or their uint32 positions. `spare` is as large as the result, and is
// not needed for elements of one byte.
void sortValues(Line from, Line to, size_t count, const Order& order, std::byte* spare);
void sortPositions(Line from, Line to, size_t count, const Order& order, std::byte* spare);

}  // namespace ht::kernels
