#include "kernels/row_streams.h"

#include <algorithm>
#include <cstring>

namespace ht::kernels {
namespace {

// memory.copy is a call out of WebAssembly, which costs more than these few values.
[[gnu::noinline]] void copyFloats(const float* from, size_t count, float* to) {
  size_t i = 0;
#pragma clang loop unroll(disable)
  for (; i + 4 <= count; i += 4) simd::store(to + i, simd::load(from + i));
  if (i < count) simd::storeUpTo(to + i, simd::load(from + i), count - i);
}

}  // namespace

const std::byte* padRow(const std::byte* row, size_t bytes, PaddedRow& padded) {
  padded = {};
#pragma unroll
  for (size_t piece = 16; piece > 0; piece /= 2) {
    const size_t done = bytes & ~((2 * piece) - 1);
    if ((bytes & piece) != 0) std::memcpy(padded.bytes + done, row + done, piece);
  }
  return padded.bytes;
}

bool streamRows(const StoredRows& given, const StreamKernel& kernel, const void* query, float* results,
                float* squares) {
  constexpr size_t kMostRows = 1024;
  const size_t most = std::min(kMostRows, kernel.streams * RowStreams::kMostTurns);
  const StoredRows rows = given;
  const size_t step = rows.step;
  const bool isShort = rows.length < kernel.step;
  RowStreams streams;
  PaddedRow padded[kMostRows];
  streams.length = std::max(rows.length, kernel.step);
  const size_t seen = (kernel.step - (rows.length % kernel.step)) * sizeOf(rows.stored);
  static constexpr uint64_t kEdge[] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  std::memcpy(&streams.unseen, offsetBy(reinterpret_cast<const std::byte*>(kEdge), sizeof(PaddedRow) - seen),
              sizeof(PaddedRow));
  bool misread = false;
  for (size_t done = 0; done < rows.count; done += most) {
    const size_t count = std::min(most, rows.count - done);
    const size_t turns = streams.turns = (count + kernel.streams - 1) / kernel.streams;
    const auto forEachStream = [&](const auto& visit) {
#pragma clang loop unroll(disable)
      for (size_t r = 0; r < kernel.streams; ++r) {
        const size_t first = std::min(r * turns, count);
        visit(r, done + first, std::min(turns, count - first));
      }
    };
    forEachStream([&](size_t r, size_t first, size_t held) {
      const std::byte** to = streams.rows[r];
      if (rows.picks == nullptr && !isShort) {
        const std::byte* start = offsetBy(rows.data, first * step);
#pragma clang loop unroll(disable)
        for (size_t i = 0; i < held; ++i) to[i] = offsetBy(start, i * step);
      } else {
#pragma clang loop unroll(disable)
        for (size_t i = 0; i < held; ++i) {
          to[i] = rows.row(first + i);
          if (isShort) to[i] = padRow(to[i], rows.length * sizeOf(rows.stored), padded[first - done + i]);
        }
      }
      // A stream that has run out repeats the first.
#pragma clang loop unroll(disable) vectorize(disable)
      for (size_t i = held; i < turns; ++i) to[i] = streams.rows[0][i];
    });
    misread |= kernel.run(streams, query);
    forEachStream([&](size_t r, size_t first, size_t held) {
      copyFloats(streams.results[r], held, results + first);
      if (squares != nullptr) copyFloats(streams.squares[r], held, squares + first);
    });
  }
  return misread;
}

}  // namespace ht::kernels
