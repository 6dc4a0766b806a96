// The ceiling for decoding: read every byte of the weights once, and do almost nothing with it.
#include <stddef.h>
#include <wasm_simd128.h>

static _Alignas(4096) v128_t data[(400 << 20) / sizeof(v128_t)];

__attribute__((export_name("buffer"))) void* buffer(void) { return data; }

// Reads a cache line at a time from each of `streams` places far apart.
static inline __attribute__((always_inline)) int load(size_t bytes, size_t streams) {
  const size_t length = bytes / sizeof(v128_t) / streams;
  v128_t sums[4] = {0};
  for (size_t at = 0; at < length; at += 4) {
#pragma unroll
    for (size_t stream = 0; stream < streams; ++stream) {
#pragma unroll
      for (size_t part = 0; part < 4; ++part) sums[part] ^= data[stream * length + at + part];
    }
  }
  const v128_t sum = sums[0] ^ sums[1] ^ sums[2] ^ sums[3];
  return sum[0] ^ sum[1] ^ sum[2] ^ sum[3];
}

#define EXPORT_LOAD(streams)                                                      \
  __attribute__((export_name("load" #streams))) int load##streams(size_t bytes) { \
    return load(bytes, streams);                                                  \
  }

EXPORT_LOAD(1)
EXPORT_LOAD(2)
EXPORT_LOAD(4)
EXPORT_LOAD(8)
EXPORT_LOAD(16)
