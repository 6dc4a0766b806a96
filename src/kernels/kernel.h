#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Kernels see pointers and sizes. They check nothing, allocate nothing and touch nothing outside their
// buffers.
namespace ht::kernels {

// out[i] = f(in[0][i], in[1][i], ...) over contiguous runs. `out` overlaps no input.
using MapFunction = void(const void* const* in, void* out, size_t count);
using MapKernel = MapFunction*;
inline constexpr size_t kMaxInputs = 6;

// A kernel's nanoseconds per element, roughly. They only decide whether threads are worth waking.
inline constexpr double kCheap = 0.15;
inline constexpr double kCostly = 1;

// One entry per compute type, null where there is none.
enum class Compute : uint8_t { kFloat32, kFloat64, kInt32, kInt64, kUint64 };
template <class Kernel>
using PerCompute = std::array<Kernel, 5>;
using MapKernels = PerCompute<MapKernel>;

// The storage types that kernels read without widening them first.
enum class Stored : uint8_t { kFloat32, kBFloat16, kFloat16, kFloat8E4M3, kFloat8E5M2, kInt8, kUint8 };

constexpr size_t sizeOf(Stored stored) {
  if (stored == Stored::kFloat32) return 4;
  return stored == Stored::kBFloat16 || stored == Stored::kFloat16 ? 2 : 1;
}

// How many of a sum's terms may be added one after another. With like terms the roundings all lean one way,
// and a chain of m errs by up to 3m/8 half-ulps. Chains of 2 sqrt(n), and the chain of their totals, stay
// below sqrt(n).
inline size_t longestChain(size_t terms) {
  return terms <= 64 ? 16 : static_cast<size_t>(__builtin_sqrtf(terms)) * 2;
}

// Offsets in bytes wrap, so a step may stand for a negative stride.
template <class T>
inline T* offsetBy(T* data, size_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(data) + bytes);
}

}  // namespace ht::kernels
