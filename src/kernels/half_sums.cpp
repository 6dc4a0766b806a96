#include "kernels/half_sums.h"

#include <algorithm>

#include "kernels/convert.h"
#include "kernels/subnormals.h"
#include "simd/readers.h"

namespace ht::kernels {
namespace {

using namespace simd;

constexpr size_t kPiece = 512;

// Rounds to nearest even at bit kDropped.
template <int kDropped>
U32 rounded(F32 x) {
  const U32 bits = as<U32>(x);
  return bits + pinned((1U << (kDropped - 1)) - 1) + ((bits >> kDropped) & pinned(1U));
}

// A NaN comes from an operand or is the default one, so its low half is 0 and rounding leaves it alone.
U16 merge(const BFloat16Reader& /*reader*/, Eight sums) {
  return blendHalves(rounded<16>(sums.first) >> 16, rounded<16>(sums.second));
}

// At the reader's scale a float32 has float16's own exponent and subnormals, so rounding its bits is enough.
U16 merge(const Float16Reader& /*reader*/, Eight sums) {
  const U32 even = rounded<13>(sums.first);
  const U32 odd = rounded<13>(sums.second);
  return blendHalves(even >> 13, odd << 3) | (blendHalves(even >> 16, odd) & pinned<uint16_t>(0x8000));
}

// Takes whole vectors. Gives false if the sums cannot be trusted.
template <class Reader, int kSign>
[[gnu::noinline]] bool addVectors(const uint16_t* a, const uint16_t* b, uint16_t* out, size_t count) {
  Reader reader;
  const auto add = [](F32 x, F32 y) { return kSign > 0 ? x + y : x - y; };
#pragma clang loop unroll(disable)
  for (const uint16_t* end = a + count; a != end; a += 8, b += 8, out += 8) {
    const Eight x = reader.read(a);
    const Eight y = reader.read(b);
    store(out, merge(reader, {.first = add(x.first, y.first), .second = add(x.second, y.second)}));
  }
  // Two values below 2^15 cannot overflow.
  if constexpr (Reader::kScale != 1) return !reader.reached(0x7800);
  return true;
}

[[gnu::noinline]] void addWidened(const Codec& codec, const uint16_t* a, const uint16_t* b, float sign,
                                  uint16_t* out, size_t count) {
  float x[kPiece];
  float y[kPiece];
  codec.widen(a, x, count);
  codec.widen(b, y, count);
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < count; ++i) x[i] += sign * y[i];
  codec.narrow(x, out, count);
}

template <class Reader, Codec (*kCodec)(), int kSign>
void addHalves(const void* const* in, void* out, size_t count) {
  const bool inRegisters = Reader::kScale == 1 || subnormalsAreFree();
  for (size_t start = 0; start < count; start += kPiece) {
    const uint16_t* a = static_cast<const uint16_t*>(in[0]) + start;
    const uint16_t* b = static_cast<const uint16_t*>(in[1]) + start;
    uint16_t* sums = static_cast<uint16_t*>(out) + start;
    const size_t length = std::min(kPiece, count - start);
    const size_t whole = length & ~size_t{7};
    const size_t done = inRegisters && addVectors<Reader, kSign>(a, b, sums, whole) ? whole : 0;
    if (done < length) addWidened(kCodec(), a + done, b + done, kSign, sums + done, length - done);
  }
}

template <int kSign>
constexpr HalfKernels kKernels{.float16 = addHalves<Float16Reader, codecFor<"float16">, kSign>,
                               .bfloat16 = addHalves<BFloat16Reader, codecFor<"bfloat16">, kSign>};

}  // namespace

constexpr HalfKernels kAddHalves = kKernels<1>;
constexpr HalfKernels kSubHalves = kKernels<-1>;

}  // namespace ht::kernels
