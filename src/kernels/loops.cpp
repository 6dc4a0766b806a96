#include "kernels/loops.h"

namespace ht::kernels {

void finishVectorLoop(MapKernel kernel, const void* const* in, size_t inputs, void* out, size_t done,
                      size_t count, size_t elementBytes) {
  const size_t start = done * elementBytes / sizeof(float);
  const size_t words = (count - done) * elementBytes / sizeof(float);
  simd::F32 padded[kMaxInputs];
  const void* pointers[kMaxInputs];
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < inputs; ++i) {
    padded[i] = simd::loadPartial(static_cast<const float*>(in[i]) + start, words);
    pointers[i] = &padded[i];
  }
  simd::F32 result;
  kernel(pointers, &result, sizeof(result) / elementBytes);
  simd::storeUpTo(static_cast<float*>(out) + start, result, words);
}

}  // namespace ht::kernels
