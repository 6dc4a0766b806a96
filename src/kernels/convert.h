#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"

namespace ht::kernels {

// `from` and `to` do not overlap.
using ConvertKernel = void (*)(const void* from, void* to, size_t count);

// Between a storage type and its compute type.
struct Codec {
  ConvertKernel widen = nullptr;
  ConvertKernel narrow = nullptr;
};

extern const Codec kFloat16Codec, kBFloat16Codec, kFloat8E4M3Codec, kFloat8E5M2Codec;
extern const Codec kInt8Codec, kInt16Codec, kUint8Codec, kUint16Codec, kUint32Codec, kBoolCodec;

void truncateToBFloat16(const void* from, void* to, size_t count);

// [from][to]. Floats truncate and saturate into integers, with NaN as 0; integers wrap.
extern const PerCompute<PerCompute<ConvertKernel>> kCast;

// To float32, setting the last bit if anything was lost. Rounding that again to a float with at least two
// bits fewer gives what one rounding of the original would.
extern const PerCompute<ConvertKernel> kRoundToOdd;

extern const PerCompute<ConvertKernel> kToBool;

// NaN passes through. Works in place too.
extern const PerCompute<void (*)(const void* from, void* to, size_t count, double low, double high)> kClamp;

void reverseBytes(std::byte* elements, size_t count, size_t elementBytes);

}  // namespace ht::kernels
