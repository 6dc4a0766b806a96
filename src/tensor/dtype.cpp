#include "tensor/dtype.h"

#include <utility>

#include "base/error.h"

namespace ht {
namespace {

DType widenFloat8(DType dtype) { return isFloat(dtype) && byteSize(dtype) == 1 ? DType::kFloat32 : dtype; }

DType signedAbove(DType unsignedType, DType other) {
  switch (unsignedType) {
    case DType::kUint8:
      return DType::kInt16;
    case DType::kUint16:
      return DType::kInt32;
    case DType::kUint32:
      return DType::kInt64;
    default:
      fail(ErrorCode::kDType, {"no dtype holds both uint64 and ", name(other), "; convert one with to()"});
  }
}

}  // namespace

void requireNumeric(DType dtype) {
  if (dtype == DType::kString) fail(ErrorCode::kDType, {"needs numbers, got a string tensor"});
}

void requireFloat(DType dtype) {
  if (!isFloat(dtype)) fail(ErrorCode::kDType, {"needs a float dtype, got ", name(dtype)});
}

DType promote(DType a, DType b) {
  requireNumeric(a);
  requireNumeric(b);
  a = widenFloat8(a);
  b = widenFloat8(b);
  if (a == b) return a;
  if (facts(a).kind < facts(b).kind) std::swap(a, b);
  if (facts(a).kind == facts(b).kind) {
    if (byteSize(a) == byteSize(b)) return DType::kFloat32;  // float16 with bfloat16
    return byteSize(a) > byteSize(b) ? a : b;
  }
  const bool mixesSigns = facts(a).kind == Kind::kSigned && facts(b).kind == Kind::kUnsigned;
  return mixesSigns && byteSize(a) <= byteSize(b) ? signedAbove(b, a) : a;
}

DType floatType(DType dtype) {
  requireNumeric(dtype);
  return isFloat(dtype) ? dtype : DType::kFloat32;
}

}  // namespace ht
