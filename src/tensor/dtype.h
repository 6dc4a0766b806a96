#pragma once

#include <cfloat>
#include <cstddef>
#include <cstdint>

namespace ht {

// kDTypes has a row for each, in this order.
enum class DType : uint8_t {
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kFloat8E4M3,
  kFloat8E5M2,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kBool,
  kString,
};

enum class Kind : uint8_t { kBool, kUnsigned, kSigned, kFloat, kString };

struct DTypeFacts {
  const char* name;
  uint8_t bytes;
  Kind kind;
  DType compute;             // The type that arithmetic runs in, which holds every value of this one.
  uint8_t precision;         // Significant bits, without the sign.
  double largest;            // For the 64-bit integers, the power of two just above.
  int16_t minExponent = 0;   // A float's smallest normal value is 2 to this power.
  bool hasInfinity = false;  // If so, the code after the largest value. Any other beyond it is NaN.
};

inline constexpr DTypeFacts kDTypes[] = {
    {"float16", 2, Kind::kFloat, DType::kFloat32, 11, 65504, -14, true},
    {"bfloat16", 2, Kind::kFloat, DType::kFloat32, 8, 0x1.fep127, -126, true},
    {"float32", 4, Kind::kFloat, DType::kFloat32, 24, FLT_MAX, -126, true},
    {"float64", 8, Kind::kFloat, DType::kFloat64, 53, DBL_MAX, -1022, true},
    {"float8_e4m3fn", 1, Kind::kFloat, DType::kFloat32, 4, 448, -6},
    {"float8_e5m2", 1, Kind::kFloat, DType::kFloat32, 3, 57344, -14, true},
    {"int8", 1, Kind::kSigned, DType::kInt32, 7, INT8_MAX},
    {"int16", 2, Kind::kSigned, DType::kInt32, 15, INT16_MAX},
    {"int32", 4, Kind::kSigned, DType::kInt32, 31, INT32_MAX},
    {"int64", 8, Kind::kSigned, DType::kInt64, 63, 0x1p63},
    {"uint8", 1, Kind::kUnsigned, DType::kInt32, 8, UINT8_MAX},
    {"uint16", 2, Kind::kUnsigned, DType::kInt32, 16, UINT16_MAX},
    {"uint32", 4, Kind::kUnsigned, DType::kInt64, 32, UINT32_MAX},
    {"uint64", 8, Kind::kUnsigned, DType::kUint64, 64, 0x1p64},
    {"bool", 1, Kind::kBool, DType::kInt32, 1, 1},
    {"string", 8, Kind::kString, DType::kString, 0, 0},
};

constexpr const DTypeFacts& facts(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }
constexpr const char* name(DType dtype) { return facts(dtype).name; }
constexpr size_t byteSize(DType dtype) { return facts(dtype).bytes; }
constexpr DType computeType(DType dtype) { return facts(dtype).compute; }
constexpr bool isFloat(DType dtype) { return facts(dtype).kind == Kind::kFloat; }
constexpr bool isInteger(DType dtype) {
  return facts(dtype).kind == Kind::kSigned || facts(dtype).kind == Kind::kUnsigned;
}

// Whether float32 or float64 has every value of another numeric dtype.
constexpr bool holds(DType wide, DType dtype) { return facts(dtype).precision <= facts(wide).precision; }

// The 64-bit compute type of a numeric dtype's kind.
constexpr DType widestType(DType dtype) {
  if (isFloat(dtype)) return DType::kFloat64;
  return dtype == DType::kUint64 ? dtype : DType::kInt64;
}

// The code of a float's largest finite value.
constexpr uint64_t largestFiniteBits(DType dtype) {
  const uint64_t magnitudes = uint64_t{1} << ((8 * byteSize(dtype)) - 1);
  return magnitudes - 1 - (facts(dtype).hasInfinity ? uint64_t{1} << (facts(dtype).precision - 1) : 1);
}

// The dtype of arithmetic on both. Fails for strings, and for uint64 with a signed type.
DType promote(DType a, DType b);

// The dtype that holds elements of both, for operations that only move them: equal dtypes stay.
inline DType commonType(DType a, DType b) { return a == b ? a : promote(a, b); }

// Floats stay; integers and bool give float32. Fails for strings.
DType floatType(DType dtype);

void requireNumeric(DType dtype);
void requireFloat(DType dtype);

}  // namespace ht
