#include "tensor/scalar.h"

#include <cmath>

#include "base/error.h"

namespace ht {

bool Scalar::isWhole() const {
  return kind == Kind::kBigInt || (std::isfinite(value) && std::trunc(value) == value);
}

bool Scalar::fits(DType dtype) const {
  const double end = std::ldexp(1, facts(dtype).precision);
  const double begin = facts(dtype).kind == ht::Kind::kSigned ? -end : 0;
  // Bigints on both sides of a 64-bit limit round to it. Their top bit tells the sides apart.
  if (kind == Kind::kBigInt && byteSize(dtype) == 8 && std::abs(value) == end) {
    const bool topBit = (bits >> 63) != 0;
    return dtype == DType::kInt64 ? topBit == (value < 0) : topBit && value > 0;
  }
  return value >= begin && value < end;
}

void Scalar::requireFits(DType dtype) const {
  if (!isInteger(dtype) || !isWhole() || fits(dtype)) return;
  const MessagePart shown = std::abs(value) < 0x1p53 ? MessagePart(static_cast<int64_t>(value)) : "the value";
  fail(ErrorCode::kArgument, {shown, " does not fit ", name(dtype)});
}

DType Scalar::promoteWith(DType dtype) const {
  if (isFloat(dtype) || kind == Kind::kBoolean) return promote(dtype, dtype);
  requireNumeric(dtype);
  if (!isWhole()) return DType::kFloat32;
  if (dtype != DType::kBool) return dtype;
  return kind == Kind::kBigInt ? DType::kInt64 : DType::kInt32;
}

DType Scalar::defaultType() const {
  if (kind == Kind::kBoolean) return DType::kBool;
  return kind == Kind::kBigInt ? DType::kInt64 : DType::kFloat32;
}

}  // namespace ht
