#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace ht {

// size_t has 32 bits in WebAssembly, so sizes that come from users are multiplied here first.
inline std::optional<int64_t> checkedProduct(int64_t a, int64_t b) {
  // The general check is a library call in WebAssembly, and factors below 2^31 need none.
  if ((static_cast<uint64_t>(a) | static_cast<uint64_t>(b)) >> 31 == 0) return a * b;
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return std::nullopt;
  return product;
}

constexpr size_t divideUp(size_t count, size_t group) { return count == 0 ? 0 : ((count - 1) / group) + 1; }
constexpr size_t roundUp(size_t count, size_t multiple) { return divideUp(count, multiple) * multiple; }

// Byte offsets are unsigned and wrap: a negative stride, or one past 2 GiB, has no signed 32-bit form.
inline std::byte* offsetBy(std::byte* data, size_t offset) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(data) + offset);
}

// Calls body(start, length) for consecutive pieces of [0, count), safely up to a count of 2^32 - 1.
template <class Body>
void forEachPiece(size_t count, size_t piece, const Body& body) {
  for (size_t start = 0; start < count;) {
    const size_t length = count - start < piece ? count - start : piece;
    body(start, length);
    start += length;
  }
}

}  // namespace ht
