#pragma once

#include "simd/vec.h"

namespace ht::simd {

// Eight bytes, each extended to 16 bits as its type is.
inline I16 loadWidened(const int8_t* from) { return as<I16>(wasm_i16x8_load8x8(from)); }
inline I16 loadWidened(const uint8_t* from) { return as<I16>(wasm_u16x8_load8x8(from)); }

inline F32 toFloats(I32 values) { return __builtin_convertvector(values, F32); }

}  // namespace ht::simd
