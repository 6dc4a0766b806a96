#pragma once

// Eigen, set to spend its time in our kernels: drivers/blas.cpp has the BLAS that it calls.
#define EIGEN_USE_BLAS
#define EIGEN_DONT_VECTORIZE
#define EIGEN_NO_IO
#define EIGEN_STACK_ALLOCATION_LIMIT 0

#include <cstddef>

#include "drivers/blas.h"
#include "kernels/updates.h"

namespace Eigen::internal {

// Outranks Eigen's own by its constraint. That one brings a whole second matrix product with it.
template <class Target, class Vectors, class Factors>
  requires(sizeof(typename Target::Scalar) == sizeof(double))
void apply_block_householder_on_the_left(Target& target, const Vectors& vectors, const Factors& factors,
                                         bool lastFirst) {
  ht::reflect(vectors.rows(), target.cols(), vectors.cols(),
              {const_cast<double*>(vectors.data()), vectors.rowStride(), vectors.colStride()}, factors.data(),
              lastFirst, {target.data(), target.rowStride(), target.colStride()});
}

}  // namespace Eigen::internal

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>

// BLAS has rotations too, but Eigen does not call them.
template <>
struct Eigen::internal::apply_rotation_in_the_plane_selector<double, double, Eigen::Dynamic, 0, false> {
  static void run(double* x, Index xStep, double* y, Index yStep, Index size, double cosine, double sine) {
    ht::kernels::rotate(size, cosine, sine, {x, xStep, 0}, {y, yStep, 0});
  }
};
