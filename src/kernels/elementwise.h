#pragma once

#include <cstdint>
#include <span>

#include "kernels/half_sums.h"
#include "kernels/kernel.h"

// The elementwise operations that users call. Each is one row of a table in unary.cpp or binary.cpp.
namespace ht::kernels {

// How an operation's dtype follows from its operands' promoted one.
enum class Rule : uint8_t {
  kSame,
  kSameButBool,  // bool is refused.
  kBoolAsInt8,   // As in NumPy, for operations that have no meaning in logic.
  kReal,         // Integers give float32.
  kActivation,   // Like kReal, but float8 stays.
  kOwn,          // Like kSame, but float8 stays.
  kWhole,        // Integers are their own result.
  kPredicate,    // Gives bool.
  kLogical,      // Reads and gives bool.
  kBits,         // Floats are refused.
  kShift,        // Like kBits, with bool as int8.
  kCount,        // Like kBits, and gives uint8.
};

struct ElementwiseOp {
  const char* name;
  Rule rule;
  double cost;
  MapKernels kernels;                                  // With none for float32, that of float64 serves.
  const HalfKernels* halves = nullptr;                 // A shorter way, for two tensors of one 16-bit float.
  bool swapped = false;                                // The kernels take the operands in the other order.
  MapKernel (*withScalar)(Compute, double) = nullptr;  // A shorter way for some numbers, or null.
};

std::span<const ElementwiseOp> unaryOps();
std::span<const ElementwiseOp> binaryOps();

}  // namespace ht::kernels
