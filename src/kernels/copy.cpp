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

// Both sizes are at least a vector. The last square of each overlaps its neighbour.
template <class T>
[[gnu::noinline]] void transposeSquares(const Grid from, const Grid to, size_t rows, size_t columns) {
  constexpr size_t kSide = kLanes<T>;
  const auto turn = [&](size_t row, size_t column) {
    Vec<T> square[kSide];
#pragma unroll
    for (size_t i = 0; i < kSide; ++i) square[i] = load(at<T>(from, 0, column + i) + row);
    transpose<T>(square);
#pragma unroll
    for (size_t i = 0; i < kSide; ++i) store(at<T>(to, row + i, 0) + column, square[i]);
  };
  // The source is read along memory, unless its columns are too short to be worth a loop.
  if (rows <= 8 * kSide) {
    for (size_t top = 0; top < rows; top += kSide) {
#pragma clang loop unroll(disable)
      for (size_t left = 0; left < columns; left += kSide)
        turn(std::min(top, rows - kSide), std::min(left, columns - kSide));
    }
    return;
  }
  for (size_t left = 0; left < columns; left += kSide) {
#pragma clang loop unroll(disable)
    for (size_t top = 0; top < rows; top += kSide)
      turn(std::min(top, rows - kSide), std::min(left, columns - kSide));
  }
}

// Runs this short are not fetched ahead. Asking for all of them at once lets the waits for memory overlap.
[[gnu::noinline]] void touchLines(const volatile uint8_t* run, size_t step, size_t runs, size_t bytes) {
  for (; runs > 0; --runs, run = offsetBy(run, step)) {
    for (size_t i = 0; i < bytes; i += 64) run[i];
  }
}

// `from` is contiguous down its columns and `to` along its rows. Rows a power of two apart share their cache
// sets, so for a large target each block goes through a padded buffer, and both sides move in whole lines.
template <class T>
void copyTransposed(const Grid from, const Grid to, size_t rows, size_t columns) {
  constexpr size_t kBlock = 64;
  if (to.rowStep <= kBlock * sizeof(T) || rows <= kBlock / 2)
    return transposeSquares<T>(from, to, rows, columns);
  alignas(64) T buffer[kBlock][kBlock + (64 / sizeof(T))];
  const Grid staged{
      .data = reinterpret_cast<std::byte*>(buffer), .rowStep = sizeof(buffer[0]), .columnStep = sizeof(T)};
  for (size_t row = 0; row < rows; row += kBlock) {
    const size_t top = std::min(row, rows - kLanes<T>);
    const size_t height = std::min(kBlock, rows - top);
    for (size_t column = 0; column < columns; column += kBlock) {
      const size_t left = std::min(column, columns - kLanes<T>);
      const size_t width = std::min(kBlock, columns - left);
      touchLines(at<uint8_t>(from, top, left), from.columnStep, width, height * sizeof(T));
      transposeSquares<T>(corner(from, top, left), staged, height, width);
      for (size_t i = 0; i < height; ++i)
        copyBytes(at<uint8_t>(staged, i, 0), at<uint8_t>(to, top + i, left), width * sizeof(T));
    }
  }
}

// The next three move 4-byte elements where rows are too short for a vector, which then reaches into the next
// rows. So each leaves the last few to copyEach, and gives how many it did.

// From groups of two or three in memory to as many long rows.
size_t splitGroups(const Grid from, const Grid to, size_t rows, size_t columns) {
  size_t column = 0;
#pragma clang loop unroll(disable)
  for (; from.columnStep == 8 && rows == 2 && column + 4 <= columns; column += 4) {
    const U32 pairs[] = {load(at<uint32_t>(from, 0, 0) + (2 * column)),
                         load(at<uint32_t>(from, 0, 0) + (2 * column) + 4)};
    store(at<uint32_t>(to, 0, 0) + column, __builtin_shufflevector(pairs[0], pairs[1], 0, 2, 4, 6));
    store(at<uint32_t>(to, 1, 0) + column, __builtin_shufflevector(pairs[0], pairs[1], 1, 3, 5, 7));
  }
#pragma clang loop unroll(disable)
  for (; column + 8 <= columns; column += 4) {
    U32 square[4];
#pragma unroll
    for (size_t i = 0; i < 4; ++i) square[i] = load(at<uint32_t>(from, 0, column + i));
    transpose<uint32_t>(square);
    store(at<uint32_t>(to, rows - 1, 0) + column, square[2]);
    store(at<uint32_t>(to, 1, 0) + column, square[1]);
    store(at<uint32_t>(to, 0, 0) + column, square[0]);
  }
  return column;
}

// The reverse, into a dense target.
size_t joinGroups(const Grid from, const Grid to, size_t rows, size_t columns) {
  size_t row = 0;
#pragma clang loop unroll(disable)
  for (; row + 8 <= rows; row += 4) {
    const U32 last = load(at<uint32_t>(from, 0, columns - 1) + row);
    U32 square[] = {load(at<uint32_t>(from, 0, 0) + row), load(at<uint32_t>(from, 0, 1) + row), last, last};
    transpose<uint32_t>(square);
#pragma unroll
    for (size_t i = 0; i < 4; ++i) store(at<uint32_t>(to, row + i, 0), square[i]);
  }
  return row;
}

// One element to each row of a dense target.
size_t spreadOverRows(const Grid from, const Grid to, size_t rows, size_t columns) {
  const size_t count = rows - std::min<size_t>(rows, 2);
  // From the right, so that what spills into the next row is overwritten.
#pragma clang loop unroll(disable)
  for (size_t vector = (columns + 3) / 4; vector-- > 0;) {
#pragma clang loop unroll_count(2)
    for (size_t row = 0; row < count; ++row)
      store(at<uint32_t>(to, row, 0) + (4 * vector), splat(*at<uint32_t>(from, row, 0)));
  }
  return count;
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
void copyElements(Grid from, Grid to, size_t rows, size_t columns) {
  const bool crosses = from.rowStep == sizeof(T) && to.columnStep == sizeof(T) && from.columnStep != 0;
  if constexpr (sizeof(T) > 1) {
    if (crosses && std::min(rows, columns) >= kLanes<T>) return copyTransposed<T>(from, to, rows, columns);
  }
  if constexpr (sizeof(T) == 2 || sizeof(T) == 4) {
    if (from.columnStep == 2 * sizeof(T) && to.columnStep == sizeof(T) && columns > kLanes<T>) {
      return copyEveryOther<T>(from, to, rows, columns, std::make_index_sequence<kLanes<T>>());
    }
  }
  if constexpr (sizeof(T) == 4) {
    const bool intoShortRows =
        to.columnStep == 4 && to.rowStep == 4 * columns && columns > 1 && columns <= 32;
    size_t top = 0;
    size_t left = 0;
    if (crosses && rows > 1 && rows < 4 && static_cast<ptrdiff_t>(from.columnStep) > 0) {
      left = splitGroups(from, to, rows, columns);
    } else if (intoShortRows && (crosses || from.columnStep == 0)) {
      top = (crosses ? joinGroups : spreadOverRows)(from, to, rows, columns);
    }
    from = corner(from, top, left);
    to = corner(to, top, left);
    rows -= top;
    columns -= left;
  }
  if (columns < 8 && rows > columns) return copyEach<T>(transposed(from), transposed(to), columns, rows);
  copyEach<T>(from, to, rows, columns);
}

template <class T>
void gatherRow(const Grid from, const Grid positions, size_t positionStep, const Grid to, size_t count) {
  size_t i = 0;
  if (from.columnStep == 0 && positionStep == sizeof(T) && positions.columnStep == 4 &&
      to.columnStep == sizeof(T)) {
    const T* source = at<T>(from, 0, 0);
    const uint32_t* chosen = at<uint32_t>(positions, 0, 0);
    T* target = at<T>(to, 0, 0);
#pragma clang loop vectorize(disable) unroll(disable)
    for (; i + 4 <= count; i += 4, chosen += 4, target += 4) {
      const T values[] = {source[chosen[0]], source[chosen[1]], source[chosen[2]], source[chosen[3]]};
#pragma unroll
      for (size_t lane = 0; lane < 4; ++lane) target[lane] = values[lane];
    }
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; ++i)
    *at<T>(to, 0, i) = *offsetBy(at<T>(from, 0, i), *at<uint32_t>(positions, 0, i) * positionStep);
}

template <class T, bool kAdds>
void scatter(const void* values, const Grid& positions, size_t positionStep, const Grid& to, size_t rows,
             size_t columns) {
  const T* value = static_cast<const T*>(values);
  const Grid chosen = positions;
  const Grid target = to;
  for (size_t row = 0; row < rows; ++row) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < columns; ++i, ++value) {
      T& place = *offsetBy(at<T>(target, row, i), *at<uint32_t>(chosen, row, i) * positionStep);
      place = kAdds ? place + *value : *value;
    }
  }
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
  if (columns < 8 && rows > columns)
    return gatherGrid(transposed(from), transposed(positions), positionStep, transposed(to), columns, rows,
                      elementBytes);
  for (size_t row = 0; row < rows; ++row) {
    const Grid source = corner(from, row, 0);
    const Grid target = corner(to, row, 0);
    const Grid chosen = corner(positions, row, 0);
    if (chosen.columnStep == 0) {
      const Grid moved{offsetBy(source.data, *at<uint32_t>(chosen, 0, 0) * positionStep), 0,
                       source.columnStep};
      copyGrid(moved, target, 1, columns, elementBytes);
      continue;
    }
    withElementOf(elementBytes,
                  [&]<class T>(T) { gatherRow<T>(source, chosen, positionStep, target, columns); });
  }
}

void scatterGrid(const void* values, const Grid& positions, size_t positionStep, const Grid& to, size_t rows,
                 size_t columns, size_t elementBytes) {
  withElementOf(elementBytes,
                [&]<class T>(T) { scatter<T, false>(values, positions, positionStep, to, rows, columns); });
}

constexpr PerCompute<ScatterKernel> kScatterAdd = {scatter<float, true>, scatter<double, true>,
                                                   scatter<uint32_t, true>, scatter<uint64_t, true>,
                                                   scatter<uint64_t, true>};

}  // namespace ht::kernels
