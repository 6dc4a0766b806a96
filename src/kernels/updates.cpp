#include "kernels/updates.h"

#include <algorithm>

#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

// Eight sums, two of a and one of b, which leaves registers for the four addresses in b.
constexpr size_t kTileRows = 4;
constexpr size_t kTileColumns = 4;
constexpr size_t kMostDepth = 128;

// `panel` holds kTileRows values for each step of the depth. Columns past the last repeat it.
void addTile(const double* panel, size_t rows, size_t columns, size_t depth, const Doubles b,
             const Doubles c) {
  F64 sums[kTileColumns][2] = {};
  const double* from[kTileColumns];
#pragma unroll
  for (size_t j = 0; j < kTileColumns; ++j) from[j] = &b(0, std::min(j, columns - 1));
  ptrdiff_t offset = 0;
#pragma clang loop unroll(disable)
  for (size_t k = 0; k < depth; ++k, panel += kTileRows, offset += b.down) {
    const F64 upper = load(panel);
    const F64 lower = load(panel + 2);
#pragma unroll
    for (size_t j = 0; j < kTileColumns; ++j) {
      const F64 factor = splat(from[j][offset]);
      sums[j][0] = madd(upper, factor, sums[j][0]);
      sums[j][1] = madd(lower, factor, sums[j][1]);
    }
  }
  if (c.down == 1 && rows == kTileRows && columns == kTileColumns) {
#pragma unroll
    for (size_t i = 0; i < 2 * kTileColumns; ++i) {
      double* target = c.data + (i / 2 * c.across) + (i % 2 * 2);
      store(target, load(target) + sums[i / 2][i % 2]);
    }
    return;
  }
  double tile[kTileColumns * kTileRows];
#pragma unroll
  for (size_t i = 0; i < 2 * kTileColumns; ++i) store(tile + (2 * i), sums[i / 2][i % 2]);
#pragma clang loop unroll(disable)
  for (size_t j = 0; j < columns; ++j) addScaled(rows, 1, {tile + (j * kTileRows), 1, 0}, c.at(0, j));
}

}  // namespace

[[gnu::noinline]] void addScaled(size_t count, double factor, const Doubles x, const Doubles y) {
  size_t i = 0;
  if (x.down == 1 && y.down == 1) {
#pragma clang loop unroll(disable)
    for (; i + 4 <= count; i += 4) {
      store(y.data + i, madd(load(x.data + i), splat(factor), load(y.data + i)));
      store(y.data + i + 2, madd(load(x.data + i + 2), splat(factor), load(y.data + i + 2)));
    }
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; ++i) y(i, 0) += factor * x(i, 0);
}

double dot(size_t count, const Doubles x, const Doubles y) {
  F64 sums[4] = {};
  size_t i = 0;
  if (x.down == 1 && y.down == 1) {
#pragma clang loop unroll(disable)
    for (; i + 8 <= count; i += 8) {
#pragma unroll
      for (size_t v = 0; v < 4; ++v)
        sums[v] = madd(load(x.data + i + (2 * v)), load(y.data + i + (2 * v)), sums[v]);
    }
  }
  const F64 pair = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  double total = pair[0] + pair[1];
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; ++i) total += x(i, 0) * y(i, 0);
  return total;
}

void rotate(size_t count, double cosine, double sine, const Doubles x, const Doubles y) {
  size_t i = 0;
  if (x.down == 1 && y.down == 1) {
#pragma clang loop unroll(disable)
    for (; i + 2 <= count; i += 2) {
      const F64 a = load(x.data + i);
      const F64 b = load(y.data + i);
      store(x.data + i, madd(splat(sine), b, cosine * a));
      store(y.data + i, nmadd(splat(sine), a, cosine * b));
    }
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; ++i) {
    const double a = x(i, 0);
    const double b = y(i, 0);
    x(i, 0) = (cosine * a) + (sine * b);
    y(i, 0) = (cosine * b) - (sine * a);
  }
}

void addProductToBand(size_t rows, size_t columns, size_t depth, double factor, const Doubles a,
                      const Doubles b, const Doubles c) {
  alignas(16) double panels[kBandRows * kMostDepth];
  for (size_t start = 0; start < depth; start += kMostDepth) {
    const size_t length = std::min(kMostDepth, depth - start);
    double* next = panels;
    for (size_t top = 0; top < rows; top += kTileRows) {
#pragma clang loop vectorize(disable) unroll(disable)
      for (size_t k = start; k < start + length; ++k) {
#pragma unroll
        for (size_t i = 0; i < kTileRows; ++i) *next++ = factor * a(std::min(top + i, rows - 1), k);
      }
    }
    for (size_t left = 0; left < columns; left += kTileColumns) {
      for (size_t top = 0; top < rows; top += kTileRows) {
        addTile(panels + (top * length), std::min(kTileRows, rows - top),
                std::min(kTileColumns, columns - left), length, b.at(start, left), c.at(top, left));
      }
    }
  }
}

}  // namespace ht::kernels
