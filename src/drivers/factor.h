#pragma once

#include <cstddef>
#include <cstdint>

#include "drivers/matrix.h"

// Factorisations of one matrix that is not empty, by Eigen, in float64. They allocate.
namespace ht {

// A vector is one column.
struct Factoring {
  Matrix a;
  Matrix b;  // With no data, the identity.
  Matrix results[3];
  size_t rows;
  size_t columns;
  size_t bColumns;
  double cutoff;  // Of the singular values that count, relative to the largest.
};

enum class Flaw : uint8_t { kNone, kSingular, kIndefinite, kNotFinite, kNoConvergence };

using Factorizer = Flaw(const Factoring&);

// Their results, in order.
Factorizer solveSquare;        // x
Factorizer solveLeastSquares;  // x
Factorizer findDeterminant;    // sign, logarithm, determinant
Factorizer factorCholesky;     // l
Factorizer factorQr;           // q, r
Factorizer factorSymmetric;    // values, vectors
Factorizer factorSingular;     // u, s, vh

// At least the working memory of one factorisation.
double mostDoubles(Factorizer& factorizer, double rows, double columns, double bColumns);

}  // namespace ht
