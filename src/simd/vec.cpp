#include "simd/vec.h"

namespace ht::simd {

const U32 kOpaqueZero{};

}  // namespace ht::simd
