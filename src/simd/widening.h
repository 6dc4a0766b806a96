#pragma once

#include "simd/vec.h"

namespace ht::simd {

// Loads four bfloat16 values as floats. A tile of fused multiply-adds has no register left for the zeros, and
// any other no time for a second vector instruction.
class BFloat16Loader {
 public:
  using Element = uint16_t;

  F32 operator()(const uint16_t* from) const {
    if constexpr (kRelaxed) return as<F32>(as<U32>(wasm_u32x4_load16x4(from)) << 16);
    return as<F32>(joinLow(zeros_, as<U16>(wasm_v128_load64_zero(from))));
  }

 private:
  U16 zeros_ = pinned<uint16_t>(0);
};

}  // namespace ht::simd
