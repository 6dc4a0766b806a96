#include "kernels/loops.h"

namespace ht::kernels {

void finishVectorLoop(MapKernel kernel, const void* const* in, size_t inputs, void* out, size_t done,
                      size_t count) {
  simd::F32 padded[kMaxInputs];
  const void* pointers[kMaxInputs];
  for (size_t i = 0; i < inputs; ++i) {
    padded[i] = simd::loadPartial(static_cast<const float*>(in[i]) + done, count - done);
    pointers[i] = &padded[i];
  }
  simd::F32 result;
  kernel(pointers, &result, 4);
  simd::storeUpTo(static_cast<float*>(out) + done, result, count - done);
}

}  // namespace ht::kernels
