#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace ht::kernels {

// The loops that rank are compiled for size, which would leave a call for each value. Hence `always_inline`.

// A smaller key is better, and the lower index breaks a tie, so the order is total and any split of the work
// finds the same winners.
struct Candidate {
  uint64_t key;
  uint32_t index;

  [[gnu::always_inline]] bool operator<(const Candidate& other) const {
    return key != other.key ? key < other.key : index < other.index;
  }
};

// Keys that order as the values do, with both zeros equal and NaN last either way.
[[gnu::always_inline]] inline uint64_t rankKey(uint64_t value, bool descending) {
  return descending ? ~value : value;
}
[[gnu::always_inline]] inline uint64_t rankKey(int64_t value, bool descending) {
  return rankKey(static_cast<uint64_t>(value) ^ (uint64_t{1} << 63), descending);
}
[[gnu::always_inline]] inline uint64_t rankKey(double value, bool descending) {
  if (std::isnan(value)) return UINT64_MAX;
  const auto bits = std::bit_cast<int64_t>(value + 0.0);
  return rankKey(bits < 0 ? bits ^ INT64_MAX : bits, descending);
}

// The inverse of rankKey for floats.
double rankedValue(uint64_t key, bool descending);

// Writes the positions of the scores that are better than `cutoff`, and gives their number. A NaN on either
// side counts as better.
size_t pickBetter(const float* scores, size_t count, float cutoff, bool descending, uint16_t* positions);

// The same for the bytes that are not zero.
size_t pickTrue(const uint8_t* flags, size_t count, uint16_t* positions);

size_t countTrue(const uint8_t* flags, size_t count);

void sortCandidates(Candidate* candidates, size_t count);

// Keeps the best `capacity` (at least 1) of the candidates offered, in the caller's memory.
class TopK {
 public:
  TopK(Candidate* storage, size_t capacity) : kept_(storage), capacity_(capacity) {}

  [[gnu::always_inline]] void offer(Candidate candidate) {
    if (!isFull() || candidate < worst()) insert(candidate);
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool isFull() const { return size_ == capacity_; }
  [[nodiscard]] Candidate worst() const { return kept_[0]; }  // Only when full.
  [[nodiscard]] Candidate operator[](size_t i) const { return kept_[i]; }

  // Puts the best first. Nothing may be offered afterwards.
  void sort() { sortCandidates(kept_, size_); }

 private:
  void insert(Candidate candidate);

  Candidate* kept_;  // Once full, a heap with the worst on top.
  size_t capacity_;
  size_t size_ = 0;
};

}  // namespace ht::kernels
