#pragma once

#include "simd/vec.h"

namespace ht::simd {

// A complex number in each lane.
template <class T>
struct Complexes {
  Vec<T> re;
  Vec<T> im;

  // From a vector of real parts and one of imaginary parts.
  static Complexes loadSplit(const T* from) { return {load(from), load(from + kLanes<T>)}; }
  void storeSplit(T* to) const {
    store(to, re);
    store(to + kLanes<T>, im);
  }

  // From pairs. kBackward takes the last pair first.
  template <bool kBackward = false>
  static Complexes loadPairs(const T* from) {
    const Vec<T> a = load(from + (kBackward ? kLanes<T> : 0));
    const Vec<T> b = load(from + (kBackward ? 0 : kLanes<T>));
    if constexpr (sizeof(T) == 8) {
      return {__builtin_shufflevector(a, b, 0, 2), __builtin_shufflevector(a, b, 1, 3)};
    } else if constexpr (kBackward) {
      return {__builtin_shufflevector(a, b, 2, 0, 6, 4), __builtin_shufflevector(a, b, 3, 1, 7, 5)};
    } else {
      return {__builtin_shufflevector(a, b, 0, 2, 4, 6), __builtin_shufflevector(a, b, 1, 3, 5, 7)};
    }
  }

  template <bool kBackward = false>
  void storePairs(T* to) const {
    Vec<T> first;
    Vec<T> second;
    interleave<T>(re, im, first, second);
    if constexpr (kBackward && sizeof(T) == 4) {
      first = __builtin_shufflevector(first, first, 2, 3, 0, 1);
      second = __builtin_shufflevector(second, second, 2, 3, 0, 1);
    }
    store(to + (kBackward ? kLanes<T> : 0), first);
    store(to + (kBackward ? 0 : kLanes<T>), second);
  }

  static Complexes repeat(const T* pair) { return {splat(pair[0]), splat(pair[1])}; }

  Complexes operator+(const Complexes& other) const { return {re + other.re, im + other.im}; }
  Complexes operator-(const Complexes& other) const { return {re - other.re, im - other.im}; }
  Complexes operator*(const Complexes& other) const {
    return {nmadd(im, other.im, re * other.re), madd(im, other.re, re * other.im)};
  }

  // This plus or minus i times the other.
  [[nodiscard]] Complexes plusI(const Complexes& other) const { return {re - other.im, im + other.re}; }
  [[nodiscard]] Complexes minusI(const Complexes& other) const { return {re + other.im, im - other.re}; }

  [[nodiscard]] Complexes scaled(Vec<T> factor) const { return {re * factor, im * factor}; }
  [[nodiscard]] Complexes plusScaled(const Complexes& other, Vec<T> factor) const {
    return {madd(other.re, factor, re), madd(other.im, factor, im)};
  }
};

}  // namespace ht::simd
