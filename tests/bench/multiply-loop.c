// The ceiling for a product: only its multiply-adds, on values that are in registers.
#include <stddef.h>
#include <wasm_simd128.h>

#define CHAINS 12

__attribute__((export_name("multiply"))) float multiply(size_t count, float value) {
  const v128_t factor = wasm_f32x4_splat(value);
  v128_t sums[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) sums[i] = wasm_f32x4_splat(value + i);
  for (size_t done = 0; done < count; done += 4 * CHAINS) {
#pragma unroll
    for (int i = 0; i < CHAINS; ++i) sums[i] = wasm_f32x4_relaxed_madd(factor, factor, sums[i]);
  }
#pragma unroll
  for (int i = 1; i < CHAINS; ++i) sums[0] ^= sums[i];
  return wasm_f32x4_extract_lane(sums[0], 0) + wasm_f32x4_extract_lane(sums[0], 3);
}
