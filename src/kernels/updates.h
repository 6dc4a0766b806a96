#pragma once

#include <cstddef>

// The float64 loops that factorisations spend their time in. Unlike those of a product, they add in place.
namespace ht::kernels {

// Steps are in elements.
struct Doubles {
  double* data;
  ptrdiff_t down;
  ptrdiff_t across;

  [[nodiscard]] double& operator()(ptrdiff_t row, ptrdiff_t column) const {
    return data[(row * down) + (column * across)];
  }
  [[nodiscard]] Doubles at(ptrdiff_t row, ptrdiff_t column) const {
    return {data + (row * down) + (column * across), down, across};
  }
  [[nodiscard]] Doubles transposed() const { return {data, across, down}; }
};

// These three take the first column of each. y += factor * x.
void addScaled(size_t count, double factor, Doubles x, Doubles y);
double dot(size_t count, Doubles x, Doubles y);

// (x, y) becomes (cosine x + sine y, cosine y - sine x).
void rotate(size_t count, double cosine, double sine, Doubles x, Doubles y);

// c += factor * a * b, for at most kBandRows rows. It is quickest if `c` is contiguous down its columns.
inline constexpr size_t kBandRows = 64;
void addProductToBand(size_t rows, size_t columns, size_t depth, double factor, Doubles a, Doubles b,
                      Doubles c);

}  // namespace ht::kernels
