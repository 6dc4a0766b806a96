#include "kernels/row_streams.h"

#include <algorithm>
#include <cstring>

namespace ht::kernels {

const std::byte* padRow(const std::byte* row, size_t bytes, PaddedRow& padded) {
  padded = {};
#pragma unroll
  for (size_t piece = 16; piece > 0; piece /= 2) {
    const size_t done = bytes & ~((2 * piece) - 1);
    if ((bytes & piece) != 0) std::memcpy(padded.bytes + done, row + done, piece);
  }
  return padded.bytes;
}

bool streamRows(const StoredRows& rows, const StreamKernel& kernel, const void* query, float* results,
                float* squares) {
  constexpr size_t kMostRows = 1024;
  const size_t most = std::min(kMostRows, kernel.streams * RowStreams::kMostTurns);
  const size_t step = rows.step;
  RowStreams streams;
  PaddedRow padded[kMostRows];
  streams.length = std::max(rows.length, kernel.step);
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
      if (rows.picks == nullptr && rows.length >= kernel.step) {
        const std::byte* start = offsetBy(rows.data, first * step);
#pragma clang loop unroll(disable)
        for (size_t i = 0; i < held; ++i) to[i] = offsetBy(start, i * step);
      } else {
#pragma clang loop unroll(disable)
        for (size_t i = 0; i < held; ++i) {
          to[i] = rows.row(first + i);
          if (rows.length < kernel.step) to[i] = padRow(to[i], rows.length * sizeOf(rows.stored), padded[first - done + i]);
        }
      }
      // A stream that has run out repeats the first.
#pragma clang loop unroll(disable) vectorize(disable)
      for (size_t i = held; i < turns; ++i) to[i] = streams.rows[0][i];
    });
    misread |= kernel.run(streams, query);
    forEachStream([&](size_t r, size_t first, size_t held) {
      for (size_t i = 0; i < held; i += 4) {
        simd::storeUpTo(results + first + i, simd::load(streams.results[r] + i), held - i);
        if (squares != nullptr) simd::storeUpTo(squares + first + i, simd::load(streams.squares[r] + i), held - i);
      }
    });
  }
  return misread;
}

}  // namespace ht::kernels
