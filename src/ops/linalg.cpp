#include "ops/linalg.h"

#include <algorithm>
#include <cfloat>
#include <initializer_list>

#include "base/error.h"
#include "drivers/copy.h"
#include "drivers/factor.h"
#include "ops/create.h"
#include "ops/matmul.h"
#include "tensor/views.h"

namespace ht {
namespace {

constexpr const char* kFlaws[] = {"", " is singular", " is not positive definite", " holds NaN or infinity",
                                  " did not converge"};

// The matrices of a call, and the results that are made for them.
class Batch {
 public:
  // Only a solver has a `b`, which is then a matrix.
  Batch(const Tensor& a, const Tensor* b, bool mustBeSquare) : a_(a), b_(b), dtype_(layerCompute({&a, b})) {
    if (a.rank() < 2 || (mustBeSquare && rows() != columns()))
      fail(ErrorCode::kShape,
           {mustBeSquare ? "needs square matrices, got " : "needs at least two axes, got ", a.shape()});
    leading_ = leadingAxes(a);
    if (b == nullptr) return;
    if (b->rank() < 2 || b->shape()[b->rank() - 2] != rows() || !canBroadcast(leading_, leadingAxes(*b)))
      fail(ErrorCode::kShape, {"b must have a row for each of a's, in batches that broadcast: ", a.shape(),
                               " and ", b->shape()});
    leading_ = broadcastShapes(leading_, leadingAxes(*b));
  }

  [[nodiscard]] int64_t rows() const { return a_.shape()[a_.rank() - 2]; }
  [[nodiscard]] int64_t columns() const { return a_.shape().back(); }
  [[nodiscard]] int64_t bColumns() const { return b_ != nullptr ? b_->shape().back() : rows(); }

  // Zeros, which are the answer for an empty matrix.
  [[nodiscard]] Tensor result(std::initializer_list<int64_t> sizes) const {
    Dims shape = leading_;
    for (const int64_t size : sizes) shape.append(size);
    return zeros(dtype_, shape);
  }

  void run(const Factorizer& factorizer, std::initializer_list<const Tensor*> results,
           double cutoff = 0) const {
    const int64_t count = elementCount(leading_);
    if (a_.empty() || count == 0) return;
    // Eigen is compiled with no clean-up after a failure, so all that it will take is tried first.
    const double doubles =
        factorizer.mostDoubles(rows(), columns(), b_ != nullptr ? bColumns() : std::min(rows(), columns()));
    static_cast<void>(Scratch(static_cast<int64_t>(std::min(8 * doubles, 0x1p53)) + 4096));

    for (int64_t index = 0; index < count; ++index) {
      Factoring job{.a = matrixAt(a_, index, 2),
                    .b = b_ != nullptr ? matrixAt(*b_, index, 2) : Matrix{},
                    .results = {},
                    .rows = static_cast<size_t>(rows()),
                    .columns = static_cast<size_t>(columns()),
                    .bColumns = static_cast<size_t>(bColumns()),
                    .cutoff = cutoff};
      std::ranges::transform(results, job.results, [&](const Tensor* out) {
        return matrixAt(*out, index, out->rank() - leading_.size());
      });
      const char* flaw = kFlaws[static_cast<size_t>(factorizer.run(job))];
      if (*flaw == 0) continue;
      if (leading_.empty()) fail(ErrorCode::kArgument, {"the matrix ", a_.shape(), flaw});
      fail(ErrorCode::kArgument, {"matrix ", index, " of ", a_.shape(), flaw});
    }
  }

 private:
  // The last `axes` of a tensor whose others broadcast to the batch. A vector is a column.
  [[nodiscard]] Matrix matrixAt(const Tensor& tensor, size_t index, size_t axes) const {
    Matrix matrix = axes == 1 ? Matrix::of(tensor).transposed() : Matrix::of(tensor);
    for (size_t back = 1; back + axes <= tensor.rank(); ++back) {
      const size_t axis = tensor.rank() - axes - back;
      const auto size = static_cast<size_t>(leading_[leading_.size() - back]);
      if (tensor.shape()[axis] != 1) matrix = matrix.movedBy(index % size * tensor.step(axis));
      index /= size;
    }
    return matrix;
  }

  const Tensor& a_;
  const Tensor* b_;
  DType dtype_;
  Dims leading_;
};

Tensor solveBy(const Factorizer& solver, const Tensor& a, const Tensor* b, bool mustBeSquare,
               std::optional<double> cutoff) {
  if (b != nullptr && b->rank() == 1) {
    if (a.rank() >= 2 && b->shape()[0] != a.shape()[a.rank() - 2])
      fail(ErrorCode::kShape, {"b must have a value for each of a's rows: ", a.shape(), " and ", b->shape()});
    const Tensor column = expandDims(*b, 1);
    const Tensor x = solveBy(solver, a, &column, mustBeSquare, cutoff);
    return squeeze(x, onlyAxis(x.rank() - 1));
  }
  const Batch batch(a, b, mustBeSquare);
  Tensor x = batch.result({batch.columns(), batch.bColumns()});
  // NumPy's defaults, for lstsq and for pinv.
  const double usual = b != nullptr ? DBL_EPSILON * std::max(batch.rows(), batch.columns()) : 1e-15;
  if (!x.empty()) batch.run(solver, {&x}, cutoff.value_or(usual));
  return x;
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor* b) { return solveBy(kSquareSolver, a, b, true, 0); }

Tensor leastSquares(const Tensor& a, const Tensor* b, std::optional<double> cutoff) {
  return solveBy(kLeastSquaresSolver, a, b, false, cutoff);
}

Factors factorize(const Tensor& a, Factorization kind) {
  const Batch batch(a, nullptr, kind != Factorization::kQr && kind != Factorization::kSvd);
  const int64_t rows = batch.rows();
  const int64_t columns = batch.columns();
  const int64_t rank = std::min(rows, columns);
  const auto by = [&](const Factorizer& factorizer, std::initializer_list<int64_t> first,
                      std::initializer_list<int64_t> second = {0},
                      std::initializer_list<int64_t> third = {0}) {
    Factors factors{batch.result(first), batch.result(second), batch.result(third)};
    batch.run(factorizer, {&factors.first, &factors.second, &factors.third});
    return factors;
  };
  if (kind == Factorization::kCholesky) return by(kCholeskyFactor, {rows, rows});
  if (kind == Factorization::kQr) return by(kQrFactors, {rows, rank}, {rank, columns});
  if (kind == Factorization::kEigh) return by(kSymmetricFactors, {rows}, {rows, rows});
  if (kind == Factorization::kSvd) return by(kSingularFactors, {rows, rank}, {rank}, {rank, columns});
  Factors factors = by(kDeterminant, {}, {}, {});
  // The product of no pivots.
  for (const Tensor* ones : {&factors.first, &factors.third}) {
    if (rows == 0) copyElements(*ones, scalarTensor(1, ones->dtype()));
  }
  return factors;
}

}  // namespace ht
