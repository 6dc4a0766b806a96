#pragma once

#include <cstdint>

#include "tensor/dtype.h"

namespace ht {

// A JavaScript number, bigint or boolean. It is weak: it takes its dtype from the tensor that it meets.
struct Scalar {
  enum class Kind : uint8_t { kNumber, kBigInt, kBoolean };

  double value = 0;   // For a bigint, the nearest double.
  uint64_t bits = 0;  // A bigint's low 64 bits, which make it exact when it fits a 64-bit integer.
  Kind kind = Kind::kNumber;

  [[nodiscard]] bool isWhole() const;

  // Whether this whole value is within an integer dtype's range.
  [[nodiscard]] bool fits(DType dtype) const;

  // Fails for a whole value outside an integer dtype's range.
  void requireFits(DType dtype) const;

  // The dtype of arithmetic between this and a tensor.
  [[nodiscard]] DType promoteWith(DType dtype) const;

  // The dtype that this has when no tensor is beside it.
  [[nodiscard]] DType defaultType() const;
};

}  // namespace ht
