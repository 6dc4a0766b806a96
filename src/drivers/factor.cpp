#include "drivers/factor.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "drivers/blas.h"
#include "drivers/eigen.h"
#include "kernels/reduce.h"

namespace ht {
namespace {

using Dense = Eigen::MatrixXd;
using Eigen::Index;

kernels::Doubles doublesOf(const Dense& matrix) {
  return {const_cast<double*>(matrix.data()), 1, matrix.rows()};
}

Matrix matrixOf(const Dense& matrix) {
  return Matrix::dense(const_cast<double*>(matrix.data()), DType::kFloat64, matrix.rows()).transposed();
}

// Ones on the diagonal if `diagonal` is 1.
Dense filled(Index rows, Index columns, double diagonal = 0) {
  Dense matrix(rows, columns);
  std::fill_n(matrix.data(), matrix.size(), 0.0);
  for (Index i = 0; i < std::min(rows, columns); ++i) matrix(i, i) = diagonal;
  return matrix;
}

Dense read(const Matrix& from, size_t rows, size_t columns) {
  if (from.data == nullptr) return filled(rows, columns, 1);
  Dense matrix(rows, columns);
  copyMatrix(from, matrixOf(matrix), rows, columns);
  return matrix;
}

void write(const Dense& matrix, const Matrix& to) {
  copyMatrix(matrixOf(matrix), to, matrix.rows(), matrix.cols());
}

void writeNumbers(const double* values, size_t count, const Matrix& to) {
  copyMatrix(Matrix::dense(const_cast<double*>(values), DType::kFloat64, 1), to, count, 1);
}

// a * b, of any layout.
Dense product(Index rows, Index columns, Index depth, kernels::Doubles a, kernels::Doubles b) {
  Dense result = filled(rows, columns);
  addProduct(rows, columns, depth, 1, a, b, doublesOf(result));
  return result;
}

Dense product(const Dense& a, const Dense& b) {
  return product(a.rows(), b.cols(), a.cols(), doublesOf(a), doublesOf(b));
}

Dense transposeTimes(const Dense& a, const Dense& b) {
  return product(a.cols(), b.cols(), a.rows(), doublesOf(a).transposed(), doublesOf(b));
}

bool isFinite(const Dense& matrix) {
  return !kernels::anyMagnitudeAbove(matrix.data(), matrix.size(), sizeof(double),
                                     largestFiniteBits(DType::kFloat64));
}

void clearAboveDiagonal(kernels::Doubles matrix, Index rows, Index columns) {
  for (Index j = 1; j < columns; ++j) {
    for (Index i = 0; i < std::min(j, rows); ++i) matrix(i, j) = 0;
  }
}

Dense readLowerTriangle(const Factoring& job) {
  Dense a = read(job.a, job.rows, job.rows);
  clearAboveDiagonal(doublesOf(a), a.rows(), a.rows());
  return a;
}

void scale(double* values, Index count, double factor) {
  for (Index i = 0; i < count; ++i) values[i] *= factor;
}

// Brings the largest value near 1, so that squares neither overflow nor vanish. It gives the power of two
// that undoes that.
double normalize(double* values, Index count) {
  double largest = 0;
  for (Index i = 0; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
  const double power = std::ldexp(1, std::clamp(std::ilogb(largest), -1022, 1022));
  scale(values, count, 1 / power);
  return power;
}

// What Eigen's PartialPivLU does, without its copy. Columns are an odd number of cache lines long, since rows
// would otherwise crowd into a few cache sets.
struct Lu {
  explicit Lu(const Factoring& job) : factors(roundUp(job.rows, 8) | 8, job.rows), swaps(job.rows) {
    copyMatrix(job.a, matrixOf(factors), job.rows, job.rows);
    Eigen::internal::partial_lu_impl<double, Eigen::ColMajor, int>::blocked_lu(
        job.rows, job.rows, factors.data(), factors.rows(), swaps.data(), swapCount);
  }

  Dense factors;
  Eigen::VectorXi swaps;
  int swapCount = 0;
};

struct Qr {
  Dense q;
  Dense r;
};

Qr thinQr(Dense a) {
  const Index rank = std::min(a.rows(), a.cols());
  Dense powers(a.cols(), 1);
  for (Index j = 0; j < a.cols(); ++j) powers(j) = normalize(&a(0, j), a.rows());
  const Eigen::HouseholderQR<Dense> reflections(a);
  Qr result{.q = filled(a.rows(), rank, 1), .r = read(matrixOf(reflections.matrixQR()), rank, a.cols())};
  reflections.householderQ().applyThisOnTheLeft(result.q);
  clearAboveDiagonal(doublesOf(result.r).transposed(), a.cols(), rank);
  for (Index j = 0; j < a.cols(); ++j) scale(&result.r(0, j), rank, powers(j));
  return result;
}

// a = u diag(s) v^T, where s is yet to be multiplied by `power`.
struct Svd {
  Dense u;
  Dense v;
  Eigen::VectorXd s;
  double power = 1;
};

// Jacobi's method is accurate and, unlike Eigen's other one, small, but from a cold start it takes ten
// sweeps. The eigenvectors of a^T a leave it a nearly diagonal matrix. They need only be orthogonal, so the
// digits that squaring loses cost time and no accuracy.
Flaw thinSvd(const Factoring& job, Svd& result) {
  const bool isWide = job.rows < job.columns;
  Dense a = isWide ? read(job.a.transposed(), job.columns, job.rows) : read(job.a, job.rows, job.columns);
  if (!isFinite(a)) return Flaw::kNotFinite;
  result.power = normalize(a.data(), a.size());
  Dense gram = transposeTimes(a, a);
  // Negated, so that the largest come first.
  scale(gram.data(), gram.size(), -1);
  const Eigen::SelfAdjointEigenSolver<Dense> guess(gram);
  if (guess.info() != Eigen::Success) return Flaw::kNoConvergence;
  const Qr turned = thinQr(product(a, guess.eigenvectors()));
  const Eigen::JacobiSVD<Dense, Eigen::ComputeFullU | Eigen::ComputeFullV | Eigen::NoQRPreconditioner> rest(
      turned.r);
  (isWide ? result.v : result.u) = product(turned.q, rest.matrixU());
  (isWide ? result.u : result.v) = product(guess.eigenvectors(), rest.matrixV());
  result.s = rest.singularValues();
  return Flaw::kNone;
}

Flaw solveSquare(const Factoring& job) {
  const Lu lu(job);
  bool hasZeroPivot = false;
  for (Index i = 0; i < lu.factors.cols(); ++i) hasZeroPivot |= lu.factors(i, i) == 0;
  if (hasZeroPivot && isFinite(read(job.a, job.rows, job.rows))) return Flaw::kSingular;
  Dense x = read(job.b, job.rows, job.bColumns);
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) std::swap(x(i, j), x(lu.swaps(i), j));
  }
  for (const bool isLower : {true, false})
    solveTriangle({doublesOf(lu.factors), isLower, isLower}, 0, x.rows(), doublesOf(x), x.cols());
  write(x, job.results[0]);
  return Flaw::kNone;
}

Flaw findDeterminant(const Factoring& job) {
  const Lu lu(job);
  // The exponent is kept apart, so that only the end can leave the range.
  double fraction = lu.swapCount % 2 == 0 ? 1 : -1;
  int exponent = 0;
  for (Index i = 0; i < lu.factors.cols(); ++i) {
    int taken[2] = {};
    fraction = std::frexp(fraction * std::frexp(lu.factors(i, i), &taken[0]), &taken[1]);
    exponent += taken[0] + taken[1];
  }
  const double answers[] = {std::abs(fraction) > 0 ? std::copysign(1, fraction) : fraction + 0,
                            std::log(2 * std::abs(fraction)) + ((exponent - 1) * std::numbers::ln2),
                            std::ldexp(fraction, exponent) + 0};
  for (size_t i = 0; i < 3; ++i) writeNumbers(&answers[i], 1, job.results[i]);
  return Flaw::kNone;
}

Flaw factorCholesky(const Factoring& job) {
  const Dense a = readLowerTriangle(job);
  if (!isFinite(a)) return Flaw::kNotFinite;
  const Eigen::LLT<Dense> root(a);
  if (root.info() != Eigen::Success || !isFinite(root.matrixLLT())) return Flaw::kIndefinite;
  write(root.matrixLLT(), job.results[0]);
  return Flaw::kNone;
}

Flaw factorQr(const Factoring& job) {
  const Qr result = thinQr(read(job.a, job.rows, job.columns));
  write(result.q, job.results[0]);
  write(result.r, job.results[1]);
  return Flaw::kNone;
}

Flaw factorSymmetric(const Factoring& job) {
  const Dense a = readLowerTriangle(job);
  if (!isFinite(a)) return Flaw::kNotFinite;
  const Eigen::SelfAdjointEigenSolver<Dense> solver(a);
  if (solver.info() != Eigen::Success) return Flaw::kNoConvergence;
  writeNumbers(solver.eigenvalues().data(), job.rows, job.results[0]);
  write(solver.eigenvectors(), job.results[1]);
  return Flaw::kNone;
}

Flaw factorSingular(const Factoring& job) {
  Svd svd;
  if (const Flaw flaw = thinSvd(job, svd); flaw != Flaw::kNone) return flaw;
  scale(svd.s.data(), svd.s.size(), svd.power);
  write(svd.u, job.results[0]);
  writeNumbers(svd.s.data(), svd.s.size(), job.results[1]);
  write(svd.v, job.results[2].transposed());
  return Flaw::kNone;
}

// v diag(1 / s) u^T b
Flaw solveLeastSquares(const Factoring& job) {
  Svd svd;
  if (const Flaw flaw = thinSvd(job, svd); flaw != Flaw::kNone) return flaw;
  for (Index j = 0; j < svd.s.size(); ++j)
    scale(&svd.v(0, j), svd.v.rows(), svd.s(j) > job.cutoff * svd.s(0) ? 1 / svd.s(j) : 0);
  Dense x =
      job.b.data == nullptr
          ? product(job.columns, job.rows, svd.s.size(), doublesOf(svd.v), doublesOf(svd.u).transposed())
          : product(svd.v, transposeTimes(svd.u, read(job.b, job.rows, job.bColumns)));
  scale(x.data(), x.size(), 1 / svd.power);
  write(x, job.results[0]);
  return Flaw::kNone;
}

}  // namespace

constexpr Factorizer kSquareSolver{.run = solveSquare, .copies = 2, .bCopies = 3};
constexpr Factorizer kLeastSquaresSolver{.run = solveLeastSquares, .copies = 6, .squares = 8, .bCopies = 3};
constexpr Factorizer kDeterminant{.run = findDeterminant, .copies = 2};
constexpr Factorizer kCholeskyFactor{.run = factorCholesky, .copies = 2};
constexpr Factorizer kQrFactors{.run = factorQr, .copies = 4};
constexpr Factorizer kSymmetricFactors{.run = factorSymmetric, .copies = 4};
constexpr Factorizer kSingularFactors{.run = factorSingular, .copies = 6, .squares = 8};

double Factorizer::mostDoubles(double rows, double columns, double bColumns) const {
  constexpr double kMostReflections = 48;
  const double side = std::min(rows, columns);
  const double width = (copies * side) + (bCopies * bColumns) + (3 * std::min(side, kMostReflections)) + 16;
  return (std::max(rows, columns) * width) + (squares * side * side);
}

}  // namespace ht
