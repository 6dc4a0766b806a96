#pragma once

#include <cstddef>

#include "kernels/updates.h"

namespace ht {

// c += factor * a * b, shared among the threads.
void addProduct(size_t rows, size_t columns, size_t depth, double factor, kernels::Doubles a,
                kernels::Doubles b, kernels::Doubles c);

struct Triangle {
  kernels::Doubles values;
  bool isLower;
  bool hasUnitDiagonal;
};

// Rows `start` to `start + size` of b become t^-1 b, for that part of t.
void solveTriangle(const Triangle& t, size_t start, size_t size, kernels::Doubles b, size_t columns);

// Applies `count` of Householder's reflections, I - factor v v^T, to the columns of `target`. Vector i is 1
// in row i, and the part of column i of `vectors` below that.
void reflect(size_t rows, size_t columns, size_t count, kernels::Doubles vectors, const double* factors,
             bool lastFirst, kernels::Doubles target);

}  // namespace ht
