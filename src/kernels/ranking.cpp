#include "kernels/ranking.h"

#include <algorithm>

#include "simd/bytes.h"

namespace ht::kernels {
namespace {

void siftDown(Candidate* heap, size_t size, size_t hole, Candidate candidate) {
  for (size_t child = (2 * hole) + 1; child < size; hole = child, child = (2 * hole) + 1) {
    if (child + 1 < size && heap[child] < heap[child + 1]) ++child;
    if (!(candidate < heap[child])) break;
    heap[hole] = heap[child];
  }
  heap[hole] = candidate;
}

// Takes 16 positions at a time, and passes over those of which anyOf(start) rules out all.
template <class AnyOf, class IsPicked>
size_t pick(size_t count, uint16_t* positions, const AnyOf& anyOf, const IsPicked& isPicked) {
  size_t picked = 0;
  for (size_t start = 0; start < count; start += 16) {
    if (start + 16 <= count && !anyOf(start)) continue;
#pragma clang loop unroll(disable)
    for (size_t i = start; i < std::min(start + 16, count); ++i) {
      positions[picked] = i;
      picked += isPicked(i) ? 1 : 0;
    }
  }
  return picked;
}

}  // namespace

size_t pickBetter(const float* scores, size_t count, float cutoff, bool descending, uint16_t* positions) {
  const float sign = descending ? 1 : -1;
  const auto isBeaten = [&](auto score) { return score * sign <= cutoff * sign; };
  const auto anyOf = [&](size_t start) {
    const auto four = [&](size_t i) { return isBeaten(simd::load(scores + start + i)); };
    return simd::any(~(four(0) & four(4) & four(8) & four(12)));
  };
  return pick(count, positions, anyOf, [&](size_t i) { return !isBeaten(scores[i]); });
}

size_t pickTrue(const uint8_t* flags, size_t count, uint16_t* positions) {
  const auto anyOf = [&](size_t start) { return simd::any(simd::load(flags + start)); };
  return pick(count, positions, anyOf, [&](size_t i) { return flags[i] != 0; });
}

size_t countTrue(const uint8_t* flags, size_t count) {
  using namespace simd;
  size_t total = 0;
  size_t i = 0;
  while (i + 16 <= count) {
    // A byte can count this many steps.
    const size_t end = std::min(i + (255 * 16), count - 15);
    U8 sums{};
#pragma clang loop unroll(disable)
    for (; i < end; i += 16) sums -= as<U8>(load(flags + i) != 0);
    const I32 lanes = sumBytesOfLanes(as<U32>(sums));
    total += lanes[0] + lanes[1] + lanes[2] + lanes[3];
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (; i < count; ++i) total += flags[i] != 0 ? 1 : 0;
  return total;
}

double rankedValue(uint64_t key, bool descending) {
  if (key == UINT64_MAX) return NAN;
  const auto bits = static_cast<int64_t>(rankKey(key, descending) ^ (uint64_t{1} << 63));
  return std::bit_cast<double>(bits < 0 ? bits ^ INT64_MAX : bits);
}

// Shell's sort, with gaps that shrink by 2.25: a twentieth of the code of std::sort, and as quick for a few.
void sortCandidates(Candidate* candidates, size_t count) {
  for (size_t gap = count; gap > 1;) {
    gap = gap < 12 ? 1 : (gap / 9 * 4) | 1;
    for (size_t i = gap; i < count; ++i) {
      const Candidate moving = candidates[i];
      size_t hole = i;
      for (; hole >= gap && moving < candidates[hole - gap]; hole -= gap)
        candidates[hole] = candidates[hole - gap];
      candidates[hole] = moving;
    }
  }
}

void TopK::insert(Candidate candidate) {
  if (isFull()) return siftDown(kept_, size_, 0, candidate);
  kept_[size_++] = candidate;
  if (!isFull()) return;
  for (size_t parent = size_ / 2; parent-- > 0;) siftDown(kept_, size_, parent, kept_[parent]);
}

}  // namespace ht::kernels
