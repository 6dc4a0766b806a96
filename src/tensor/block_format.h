#pragma once

#include <cstddef>
#include <cstdint>

namespace ht {

// A position in kBlockFormats.
enum class BlockFormat : uint8_t {};

struct BlockFormatFacts {
  const char* name;
  uint16_t values;  // In one block.
  uint16_t bytes;
  int32_t largest =
      0;  // The greatest magnitude that quantize() takes. It is 0 for a format that is only read.
};

// A block's scale is a float16, so what it can encode is a multiple of the largest one.
inline constexpr int32_t kLargestScale = 65504;

// ggml's formats. Each has a file in kernels/blocks/.
inline constexpr BlockFormatFacts kBlockFormats[] = {
    {"q8_0", 32, 34, 127 * kLargestScale},
    {"q4_0", 32, 18, 8 * kLargestScale},
    {"q4_1", 32, 20},
    {"q5_0", 32, 22},
    {"q5_1", 32, 24},
    {"q2_k", 256, 84},
    {"q3_k", 256, 110},
    {"q4_k", 256, 144, 63 * kLargestScale},
    {"q5_k", 256, 176},
    {"q6_k", 256, 210, 32 * 120 * kLargestScale},
    {"iq4_nl", 32, 18},
    {"iq4_xs", 256, 136},
    {"mxfp4", 32, 17},
};

constexpr const BlockFormatFacts& facts(BlockFormat format) {
  return kBlockFormats[static_cast<size_t>(format)];
}

}  // namespace ht
