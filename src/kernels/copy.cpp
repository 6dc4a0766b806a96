#include "kernels/copy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "kernels/kernel.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

template <class T>
T* at(const Grid& grid, size_t row, size_t column) {
  return reinterpret_cast<T*>(offsetBy(grid.data, (row * grid.rowStep) + (column * grid.columnStep)));
}

Grid corner(const Grid& grid, size_t row, size_t column) {
  return {.data = at<std::byte>(grid, row, column), .rowStep = grid.rowStep, .columnStep = grid.columnStep};
}

Grid transposed(const Grid& grid) {
  return {.data = grid.data, .rowStep = grid.columnStep, .columnStep = grid.rowStep};
}

// Not memcpy: on a shared memory, engines make that a call to a loop of 8-byte atomic moves. At least 16
// bytes.
void copyBytes(const uint8_t* from, uint8_t* to, size_t bytes) {
  for (; bytes > 64; bytes -= 64, from += 64, to += 64) {
    const Vec<uint8_t> line[] = {load(from), load(from + 16), load(from + 32), load(from + 48)};
#pragma unroll
    for (size_t i = 0; i < 4; ++i) store(to + (16 * i), line[i]);
  }
  if (bytes > 16) store(to, load(from));
  if (bytes > 32) store(to + 16, load(from + 16));
  if (bytes > 48) store(to + 32, load(from + 32));
  store(to + bytes - 16, load(from + bytes - 16));
}

template <class T>
void copyEach(const Grid& from, const Grid& to, size_t rows, size_t columns) {
  const size_t fromStep = from.columnStep;
  const size_t toStep = to.columnStep;
  for (size_t row = 0; row < rows; ++row) {
    const T* source = at<T>(from, row, 0);
    T* target = at<T>(to, row, 0);
    if (fromStep == 0 && toStep == sizeof(T)) {
      std::fill_n(target, columns, T{*source});
      continue;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < columns; ++i) *offsetBy(target, i * toStep) = *offsetBy(source, i * fromStep);
  }
}

// Both sizes are whole numbers of vectors.
template <class T>
[[gnu::noinline]] void transposeSquares(const Grid from, const Grid to, size_t rows, size_t columns) {
  constexpr size_t kSide = kLanes<T>;
  for (size_t column = 0; column < columns; column += kSide) {
    for (size_t row = 0; row < rows; row += kSide) {
      Vec<T> square[kSide];
#pragma unroll
      for (size_t i = 0; i < kSide; ++i) square[i] = load(at<T>(from, 0, column + i) + row);
      transpose<T>(square);
#pragma unroll
      for (size_t i = 0; i < kSide; ++i) store(at<T>(to, row + i, 0) + column, square[i]);
    }
  }
}

// `from` is contiguous down its columns and `to` along its rows. Rows a power of two apart share their cache
// sets, so for a wide target each block goes through a padded buffer, and both sides move in whole lines.
template <class T>
void copyTransposed(const Grid from, const Grid to, size_t rows, size_t columns) {
  constexpr size_t kBlock = 64;
  const size_t wholeRows = rows - (rows % kLanes<T>);
  const size_t wholeColumns = columns - (columns % kLanes<T>);
  if (to.rowStep <= kBlock * sizeof(T)) {
    transposeSquares<T>(from, to, wholeRows, wholeColumns);
  } else {
    alignas(64) T buffer[kBlock][kBlock + (64 / sizeof(T))];
    const Grid staged{
        .data = reinterpret_cast<std::byte*>(buffer), .rowStep = sizeof(buffer[0]), .columnStep = sizeof(T)};
    for (size_t top = 0; top < wholeRows; top += kBlock) {
      const size_t height = std::min(kBlock, wholeRows - top);
      for (size_t left = 0; left < wholeColumns; left += kBlock) {
        const size_t width = std::min(kBlock, wholeColumns - left);
        transposeSquares<T>(corner(from, top, left), staged, height, width);
        for (size_t row = 0; row < height; ++row) {
          copyBytes(at<uint8_t>(staged, row, 0), at<uint8_t>(to, top + row, left), width * sizeof(T));
        }
      }
    }
  }
  copyEach<T>(corner(from, 0, wholeColumns), corner(to, 0, wholeColumns),
              wholeRows * (columns > wholeColumns), columns - wholeColumns);
  copyEach<T>(corner(from, wholeRows, 0), corner(to, wholeRows, 0), rows - wholeRows, columns);
}

// Elements two apart, into rows of at least a vector. A row's last vector is taken from the odd lanes, so
// that nothing after it is read.
template <class T, size_t... kLane>
void copyEveryOther(const Grid from, const Grid to, size_t rows, size_t columns,
                    std::index_sequence<kLane...> /*lanes*/) {
  constexpr size_t kCount = kLanes<T>;
  const size_t last = columns - kCount;
  for (size_t row = 0; row < rows; ++row) {
    const T* source = at<T>(from, row, 0);
    T* target = at<T>(to, row, 0);
    const T* end = source + (2 * last) - 1;
    store(target + last, __builtin_shufflevector(load(end), load(end + kCount), ((2 * kLane) + 1)...));
#pragma clang loop unroll(disable)
    for (; source < end; source += 2 * kCount, target += kCount)
      store(target, __builtin_shufflevector(load(source), load(source + kCount), (2 * kLane)...));
  }
}

template <class T>
void copyElements(const Grid& from, const Grid& to, size_t rows, size_t columns) {
  if constexpr (sizeof(T) == 2 || sizeof(T) == 4) {
    if (from.rowStep == sizeof(T) && to.columnStep == sizeof(T) && from.columnStep != 0) {
      return copyTransposed<T>(from, to, rows, columns);
    }
    if (from.columnStep == 2 * sizeof(T) && to.columnStep == sizeof(T) && columns > kLanes<T>) {
      return copyEveryOther<T>(from, to, rows, columns, std::make_index_sequence<kLanes<T>>());
    }
  }
  if (columns < 4 && rows > columns) return copyEach<T>(transposed(from), transposed(to), columns, rows);
  copyEach<T>(from, to, rows, columns);
}

template <class Visit>
void withElementOf(size_t bytes, const Visit& visit) {
  if (bytes == 1) visit(uint8_t{});
  if (bytes == 2) visit(uint16_t{});
  if (bytes == 4) visit(uint32_t{});
  if (bytes == 8) visit(uint64_t{});
}

}  // namespace

void copyGrid(const Grid& from, const Grid& to, size_t rows, size_t columns, size_t elementBytes) {
  if (to.columnStep != elementBytes && to.rowStep == elementBytes && rows > 1) {
    return copyGrid(transposed(from), transposed(to), columns, rows, elementBytes);
  }
  if (from.columnStep == elementBytes && to.columnStep == elementBytes && columns * elementBytes >= 16) {
    for (size_t row = 0; row < rows; ++row) {
      copyBytes(at<uint8_t>(from, row, 0), at<uint8_t>(to, row, 0), columns * elementBytes);
    }
    return;
  }
  withElementOf(elementBytes, [&]<class T>(T) { copyElements<T>(from, to, rows, columns); });
}

void gatherGrid(const Grid& from, const Grid& positions, size_t positionStep, const Grid& to, size_t rows,
                size_t columns, size_t elementBytes) {
  const auto offset = [&](size_t row, size_t column) {
    return *at<uint32_t>(positions, row, column) * positionStep;
  };
  for (size_t row = 0; row < rows; ++row) {
    if (positions.columnStep == 0) {
      Grid source = corner(from, row, 0);
      source.data = offsetBy(source.data, offset(row, 0));
      copyGrid(source, corner(to, row, 0), 1, columns, elementBytes);
      continue;
    }
    withElementOf(elementBytes, [&]<class T>(T) {
#pragma clang loop vectorize(disable) unroll(disable)
      for (size_t i = 0; i < columns; ++i)
        *at<T>(to, row, i) = *offsetBy(at<T>(from, row, i), offset(row, i));
    });
  }
}

}  // namespace ht::kernels
