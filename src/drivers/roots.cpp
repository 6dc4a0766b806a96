#include "drivers/roots.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace ht {
namespace {

// Whole quarter turns are taken out in integers, so the angle that is rounded is at most pi / 4.
Roots::Complex rootOf(int64_t k, int64_t order) {
  const int64_t quarters = ((4 * k) + (order / 2)) / order;
  const double angle = std::numbers::pi / 2 * static_cast<double>((4 * k) - (quarters * order)) / order;
  Roots::Complex root{std::cos(angle), -std::sin(angle)};
  for (int64_t i = 0; i < quarters; ++i) root = {root[1], -root[0]};
  return root;
}

}  // namespace

Roots::Roots(size_t order)
    : shift_((std::bit_width(order - 1) + 1) / 2), tables_(sizeof(Complex) * (2 << shift_)) {
  auto* entry = tables_.data<Complex>();
  for (size_t k = 0; k < size_t{1} << shift_; ++k) *entry++ = rootOf(k, order);
  for (int64_t k = 0; k < order; k += 1 << shift_) *entry++ = rootOf(k, order);
}

Roots::Complex Roots::at(size_t k) const {
  const size_t fine = size_t{1} << shift_;
  const auto [a, b] = tables_.data<Complex>()[k & (fine - 1)];
  const auto [c, d] = tables_.data<Complex>()[fine + (k >> shift_)];
  // No true part is this small unless it is 0, and a simple signal's transform should show its zeros.
  const auto cleaned = [](double part) { return std::abs(part) < 1e-12 ? 0 : part; };
  return {cleaned((a * c) - (b * d)), cleaned((a * d) + (b * c))};
}

void Roots::write(size_t first, size_t step, size_t count, const Matrix& to) const {
  const auto writeAs = [&, to]<class T>(T* real) {
    for (size_t i = 0; i < count; ++i, real = kernels::offsetBy(real, to.rowStep)) {
      const Complex root = at(first + (i * step));
      *real = static_cast<T>(root[0]);
      *kernels::offsetBy(real, to.columnStep) = static_cast<T>(root[1]);
    }
  };
  if (to.dtype == DType::kFloat32) return writeAs(reinterpret_cast<float*>(to.data));
  writeAs(reinterpret_cast<double*>(to.data));
}

}  // namespace ht
