#pragma once

#include <cstdint>
#include <optional>

#include "tensor/tensor.h"

// Linear algebra on the last two axes. Results are float64 if an operand is, and else float32.
namespace ht {

// With a null `b` these give the inverse, and the pseudo-inverse. A `b` of one axis is a vector.
Tensor solve(const Tensor& a, const Tensor* b);
Tensor leastSquares(const Tensor& a, const Tensor* b, std::optional<double> cutoff);

enum class Factorization : uint8_t { kDet, kCholesky, kQr, kEigh, kSvd };

// In the order of drivers/factor.h. Those that a factorisation lacks are empty.
struct Factors {
  Tensor first;
  Tensor second;
  Tensor third;
};

Factors factorize(const Tensor& a, Factorization kind);

}  // namespace ht
