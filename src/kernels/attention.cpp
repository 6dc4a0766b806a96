#include "kernels/attention.h"

#include <algorithm>

#include "simd/readers.h"

namespace ht::kernels {
namespace {

using namespace simd;

static_assert(kShortFloat16Scale == Float16Reader::kScale);

template <class Reader, size_t kRows>
bool scoreRows(const AttentionTile& tile) {
  const auto [cached, queries, vectors, scores, scoreStep] = tile;
  const auto keyAt = [&](size_t key) {
    return reinterpret_cast<const Reader::Element*>(
        offsetBy(cached.data, std::min(key, cached.count - 1) * cached.step));
  };
  Reader reader;
  for (size_t first = 0; first < cached.count; first += 4) {
    F32 sums[kRows][4];
    // The registers hold the sums of two keys.
#pragma nounroll
    for (size_t pair = 0; pair < 4; pair += 2) {
      const typename Reader::Element* keys[] = {keyAt(first + pair), keyAt(first + pair + 1)};
      F32 running[kRows][2] = {};
      size_t i = 0;
#pragma nounroll
      do {
        const Eight key[] = {reader.read(keys[0] + i), reader.read(keys[1] + i)};
#pragma unroll
        for (size_t half = 0; half < 2; ++half) {
#pragma unroll
          for (size_t row = 0; row < kRows; ++row) {
            const F32 query = load(vectors + (row * cached.length) + i + (4 * half));
            for (size_t j = 0; j < 2; ++j)
              settle(running[row][j] =
                         madd(query, half == 0 ? key[j].first : key[j].second, running[row][j]));
          }
        }
      } while ((i += 8) != cached.length);
#pragma unroll
      for (size_t row = 0; row < kRows; ++row) {
        for (size_t j = 0; j < 2; ++j) sums[row][pair + j] = running[row][j];
      }
    }
#pragma nounroll
    for (size_t row = 0; row < kRows; ++row)
      store(scores + (row * scoreStep) + first, sumLanesOfEach(sums[row]));
  }
  return !reader.misread();
}

template <class Reader, size_t kRows>
bool addRows(const AttentionTile& tile) {
  // Enough sums to keep the multipliers busy.
  constexpr size_t kEights = kRows == 1 ? 2 : 1;
  const auto [cached, queries, vectors, scores, scoreStep] = tile;
  Reader reader;
  for (size_t column = 0; column < cached.length; column += 8 * kEights) {
    Eight sums[kRows][kEights] = {};
    const auto* values = reinterpret_cast<const Reader::Element*>(cached.data) + column;
    size_t i = 0;
#pragma nounroll
    do {
#pragma unroll
      for (size_t j = 0; j < kEights; ++j) {
        const Eight value = reader.read(values + (8 * j));
#pragma unroll
        for (size_t row = 0; row < kRows; ++row) {
          const F32 weight = splat(scores[(row * scoreStep) + i]);
          Eight& sum = sums[row][j];
          settle(sum.first = madd(weight, value.first, sum.first));
          settle(sum.second = madd(weight, value.second, sum.second));
        }
      }
      values = offsetBy(values, cached.step);
    } while (++i != cached.count);
#pragma unroll
    for (size_t row = 0; row < kRows; ++row) {
#pragma unroll
      for (size_t j = 0; j < kEights; ++j) {
        float* totals = vectors + (row * cached.length) + column + (8 * j);
        const Eight before = loadEight(totals);
        storeEight(totals, {.first = before.first + sums[row][j].first,
                            .second = before.second + sums[row][j].second});
      }
    }
  }
  return !reader.misread();
}

constexpr size_t kMostRows = 3;

// For scores and for values, by the number of queries less one.
template <class Reader>
constexpr bool (*kKernelsOf[2][kMostRows])(const AttentionTile&) = {
    {scoreRows<Reader, 1>, scoreRows<Reader, 2>, scoreRows<Reader, 3>},
    {addRows<Reader, 1>, addRows<Reader, 2>, addRows<Reader, 3>}};

[[gnu::noinline]] bool runInTurns(size_t product, AttentionTile tile) {
  const auto* kernels = kKernelsOf<Float32Reader>[product];
  if (tile.cached.stored == Stored::kBFloat16) kernels = kKernelsOf<BFloat16Reader>[product];
  if (tile.cached.stored == Stored::kFloat16) kernels = kKernelsOf<Float16Reader>[product];
  while (tile.queries > 0) {
    // One row alone is the slowest.
    const size_t rows = tile.queries == 4 ? 2 : std::min(tile.queries, kMostRows);
    if (!kernels[rows - 1](tile)) return false;
    tile.queries -= rows;
    tile.vectors += rows * tile.cached.length;
    tile.scores += rows * tile.scoreStep;
  }
  return true;
}

}  // namespace

bool scoreKeys(const AttentionTile& tile) { return runInTurns(0, tile); }
bool addValues(const AttentionTile& tile) { return runInTurns(1, tile); }

void splitOrder(float* values, size_t count) {
#pragma nounroll
  for (size_t i = 0; i < count; i += 8) storeEight(values + i, splitEvenOdd(loadEight(values + i)));
}

void mergeOrder(float* values, size_t count) {
#pragma nounroll
  for (size_t i = 0; i < count; i += 8) storeEight(values + i, mergeEvenOdd(loadEight(values + i)));
}

}  // namespace ht::kernels
