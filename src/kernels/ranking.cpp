#include "kernels/ranking.h"

#include <algorithm>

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

}  // namespace

double rankedValue(uint64_t key, bool descending) {
  if (key == UINT64_MAX) return NAN;
  const auto bits = static_cast<int64_t>(rankKey(key, descending) ^ (uint64_t{1} << 63));
  return std::bit_cast<double>(bits < 0 ? bits ^ INT64_MAX : bits);
}

void sortCandidates(Candidate* candidates, size_t count) { std::sort(candidates, candidates + count); }

void TopK::insert(Candidate candidate) {
  if (isFull()) return siftDown(kept_, size_, 0, candidate);
  kept_[size_++] = candidate;
  if (!isFull()) return;
  for (size_t parent = size_ / 2; parent-- > 0;) siftDown(kept_, size_, parent, kept_[parent]);
}

}  // namespace ht::kernels
