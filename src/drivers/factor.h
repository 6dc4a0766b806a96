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

struct Factorizer {
  Flaw (*run)(const Factoring&);
  // What it holds at once: matrices the size of `a`, squares of its shorter side, and matrices the size of
  // `b`.
  uint8_t copies;
  uint8_t squares = 0;
  uint8_t bCopies = 0;

  // At least the working memory of one run.
  [[nodiscard]] double mostDoubles(double rows, double columns, double bColumns) const;
};

// Their results, in order.
extern const Factorizer kSquareSolver;        // x
extern const Factorizer kLeastSquaresSolver;  // x
extern const Factorizer kDeterminant;         // sign, logarithm, determinant
extern const Factorizer kCholeskyFactor;      // l
extern const Factorizer kQrFactors;           // q, r
extern const Factorizer kSymmetricFactors;    // values, vectors
extern const Factorizer kSingularFactors;     // u, s, vh

}  // namespace ht
