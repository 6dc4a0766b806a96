// The BLAS routines that Eigen's factorisations call, on our kernels. They take only the arguments that Eigen
// gives them: steps are positive, and the factors that are left unnamed here are 1.

#include "drivers/blas.h"

#include <algorithm>
#include <utility>

#include "base/heap.h"
#include "drivers/map.h"

namespace ht {
namespace {

using kernels::Doubles;

Doubles matrixAt(const double* data, const int* step, const char* transpose = "N") {
  const Doubles matrix{const_cast<double*>(data), 1, *step};
  return *transpose == 'N' ? matrix : matrix.transposed();
}

Doubles vectorAt(const double* data, const int* step) { return {const_cast<double*>(data), *step, 0}; }

}  // namespace

// Halving leaves nearly all of the work to products.
void solveTriangle(const Triangle& t, size_t start, size_t size, Doubles b, size_t columns) {
  if (size == 1 && !t.hasUnitDiagonal) {
    const double pivot = t.values(start, start);
    for (size_t j = 0; j < columns; ++j) b(start, j) /= pivot;
  }
  if (size <= 1) return;
  const size_t half = size > 8 ? roundUp(size / 2, 4) : size / 2;
  const size_t starts[] = {start, start + half};
  const size_t sizes[] = {half, size - half};
  const size_t first = t.isLower ? 0 : 1;
  const size_t second = 1 - first;
  solveTriangle(t, starts[first], sizes[first], b, columns);
  addProduct(sizes[second], columns, sizes[first], -1, t.values.at(starts[second], starts[first]),
             b.at(starts[first], 0), b.at(starts[second], 0));
  solveTriangle(t, starts[second], sizes[second], b, columns);
}

void addProduct(size_t rows, size_t columns, size_t depth, double factor, Doubles a, Doubles b, Doubles c) {
  if (columns > 1 && (rows == 1 || (c.down != 1 && c.across == 1) || (rows < 4 && columns > rows))) {
    std::swap(rows, columns);
    std::swap(a, b);
    a = a.transposed();
    b = b.transposed();
    c = c.transposed();
  }
  // A tile would be mostly padding.
  if (columns < 4) {
    for (size_t j = 0; j < columns; ++j) {
      if (a.across == 1 && a.down != 1 && depth >= 4) {
        for (size_t i = 0; i < rows; ++i)
          c(i, j) += factor * kernels::dot(depth, a.at(i, 0).transposed(), b.at(0, j));
      } else {
        for (size_t k = 0; k < depth; ++k) kernels::addScaled(rows, factor * b(k, j), a.at(0, k), c.at(0, j));
      }
    }
    return;
  }
  parallelPieces(rows, kernels::kBandRows, 0.1 * columns * depth, [&](size_t top, size_t height) {
    kernels::addProductToBand(height, columns, depth, factor, a.at(top, 0), b, c.at(top, 0));
  });
}

// The target loses V Y. Row i of Y is factor i times vector i's product with the target as the earlier
// reflections left it, which follows from their rows and the vectors' own products.
void reflect(size_t rows, size_t columns, size_t count, Doubles vectors, const double* factors,
             bool lastFirst, Doubles target) {
  const size_t size = count * (rows + count + columns);
  const Scratch memory(int64_t{size} * sizeof(double));
  std::fill_n(memory.data<double>(), size, 0.0);
  const Doubles v{memory.data<double>(), 1, static_cast<ptrdiff_t>(rows)};
  const Doubles overlaps{v.data + (rows * count), 1, static_cast<ptrdiff_t>(count)};
  const Doubles y{overlaps.data + (count * count), static_cast<ptrdiff_t>(columns), 1};
  for (size_t i = 0; i < count; ++i) {
    v(i, i) = 1;
    kernels::addScaled(rows - i - 1, 1, vectors.at(i + 1, i), v.at(i + 1, i));
  }
  addProduct(count, count, rows, 1, v.transposed(), v, overlaps);
  addProduct(count, columns, rows, 1, v.transposed(), target, y);
  for (size_t done = 0; done < count; ++done) {
    const size_t i = lastFirst ? count - 1 - done : done;
    const size_t earlier = lastFirst ? i + 1 : 0;
    addProduct(1, columns, done, -1, overlaps.at(i, earlier), y.at(earlier, 0), y.at(i, 0));
    for (size_t j = 0; j < columns; ++j) y(i, j) *= factors[i];
  }
  addProduct(rows, columns, count, -1, v, y, target);
}

extern "C" {

void dgemv_(const char* transpose, const int* rows, const int* columns, const double* factor, const double* a,
            const int* aStep, const double* x, const int* xStep, const double* /*beta*/, double* y,
            const int* yStep) {
  const bool isPlain = *transpose == 'N';
  addProduct(isPlain ? *rows : *columns, 1, isPlain ? *columns : *rows, *factor,
             matrixAt(a, aStep, transpose), vectorAt(x, xStep), vectorAt(y, yStep));
}

void dsymv_(const char* half, const int* size, const double* factor, const double* a, const int* aStep,
            const double* x, const int* xStep, const double* /*beta*/, double* y, const int* yStep) {
  const Doubles lower = matrixAt(a, aStep, *half == 'L' ? "N" : "T");
  const Doubles from = vectorAt(x, xStep);
  const Doubles to = vectorAt(y, yStep);
  for (int j = 0; j < *size; ++j) {
    to(j, 0) += *factor * kernels::dot(*size - j, lower.at(j, j), from.at(j, 0));
    kernels::addScaled(*size - j - 1, *factor * from(j, 0), lower.at(j + 1, j), to.at(j + 1, 0));
  }
}

void dgemm_(const char* transposeA, const char* transposeB, const int* rows, const int* columns,
            const int* depth, const double* factor, const double* a, const int* aStep, const double* b,
            const int* bStep, const double* /*beta*/, double* c, const int* cStep) {
  addProduct(*rows, *columns, *depth, *factor, matrixAt(a, aStep, transposeA), matrixAt(b, bStep, transposeB),
             matrixAt(c, cStep));
}

// Bands of columns go as products, less their triangles at the top.
void dsyrk_(const char* half, const char* transpose, const int* size, const int* depth, const double* factor,
            const double* a, const int* aStep, const double* /*beta*/, double* c, const int* cStep) {
  constexpr size_t kBand = 16;
  const Doubles rows = matrixAt(a, aStep, transpose);
  const Doubles lower = matrixAt(c, cStep, *half == 'L' ? "N" : "T");
  const auto update = [&](size_t top, size_t left, size_t height, size_t width) {
    addProduct(height, width, *depth, *factor, rows.at(top, 0), rows.at(left, 0).transposed(),
               lower.at(top, left));
  };
  forEachPiece(*size, kBand, [&](size_t left, size_t width) {
    for (size_t j = left; j < left + width; ++j) update(j, j, left + width - j, 1);
    if (left + width < static_cast<size_t>(*size)) update(left + width, left, *size - left - width, width);
  });
}

void dtrsm_(const char* side, const char* half, const char* transpose, const char* diagonal, const int* rows,
            const int* columns, const double* /*alpha*/, const double* a, const int* aStep, double* b,
            const int* bStep) {
  const Triangle t{matrixAt(a, aStep, transpose), (*half == 'L') == (*transpose == 'N'), *diagonal == 'U'};
  if (*side == 'L') return solveTriangle(t, 0, *rows, matrixAt(b, bStep), *columns);
  solveTriangle({t.values.transposed(), !t.isLower, t.hasUnitDiagonal}, 0, *columns, matrixAt(b, bStep, "T"),
                *rows);
}

}  // extern "C"

}  // namespace ht
