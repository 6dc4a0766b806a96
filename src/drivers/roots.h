#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/heap.h"
#include "drivers/matrix.h"

namespace ht {

// The roots of unity e^(-2 pi i k / order), in float64. Each is the product of entries in two tables of about
// sqrt(order), which is quick enough that a long transform need not keep its plan.
class Roots {
 public:
  using Complex = std::array<double, 2>;

  explicit Roots(size_t order);

  // `k` is below the order.
  [[nodiscard]] Complex at(size_t k) const;

  // Row i of `to`, which is float32 or float64, gets the two parts of root first + i * step.
  void write(size_t first, size_t step, size_t count, const Matrix& to) const;

 private:
  int shift_;
  Scratch tables_;  // Every root below 2^shift_, and then those at its multiples.
};

}  // namespace ht
