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

using Factorisation = Flaw(const Factoring&);

// Their results, in order.
Factorisation solveSquare;        // x
Factorisation solveLeastSquares;  // x
Factorisation findDeterminant;    // sign, logarithm, determinant
Factorisation factorCholesky;     // l
Factorisation factorQr;           // q, r
Factorisation factorSymmetric;    // values, vectors
Factorisation factorSingular;     // u, s, vh

// At least the working memory of one factorisation.
double mostDoubles(Factorisation& factorisation, double rows, double columns, double bColumns);

}  // namespace ht
