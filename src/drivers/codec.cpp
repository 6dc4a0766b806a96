#include "drivers/codec.h"

#include <array>
#include <utility>

#include "base/sizes.h"
#include "kernels/convert.h"
#include "kernels/copy.h"

namespace ht {
namespace {

constexpr size_t kBlock = 512;

template <DType kDType>
kernels::Codec codecOf() {
  if constexpr (computeType(kDType) == kDType) {
    return {};
  } else {
    return kernels::codecFor<name(kDType)>();
  }
}

template <size_t... kCode>
kernels::Codec lookUpCodec(DType dtype, std::index_sequence<kCode...> /*codes*/) {
  static constexpr std::array kCodecs{codecOf<static_cast<DType>(kCode)>...};
  return kCodecs[static_cast<size_t>(dtype)]();
}

// Both of its steps are null for a compute type.
kernels::Codec codecOf(DType dtype) {
  return lookUpCodec(dtype, std::make_index_sequence<std::size(kDTypes)>());
}

// The steps from one dtype to another: widen, cast between compute types, narrow, with a clamp where it is
// due.
class Route {
 public:
  Route(DType from, DType to, Rounding rounding) : to_(to) {
    const DType wide = computeType(from);
    add(codecOf(from).widen);
    if (to == DType::kBool) {
      add(forType(kernels::kToBool, wide));
      return;
    }
    const bool floatToInteger = isFloat(from) && isInteger(to);
    // A clamp runs in a type that holds its limits.
    const bool clampsLast =
        floatToInteger ? to != computeType(to) : rounding.saturate && to == DType::kFloat64;
    if (rounding.saturate && !floatToInteger && !clampsLast) addClamp(wide);
    if (wide != computeType(to)) {
      // Short integers are exact in float32.
      const bool roundsAgain = isFloat(to) && to != computeType(to) && byteSize(from) > 2;
      add(roundsAgain ? forType(kernels::kRoundToOdd, wide) : forType(forType(kernels::kCast, wide), to));
    }
    if (clampsLast) addClamp(computeType(to));
    add(rounding.truncate ? kernels::truncateToBFloat16 : codecOf(to).narrow);
  }

  [[nodiscard]] bool needsBuffers() const { return count_ > 1; }

  // At most kBlock elements if it needs buffers.
  void run(const void* source, void* target, size_t count) const {
    alignas(16) std::byte buffers[2][kBlock * 8];
    const double high = facts(to_).largest;
    double low = isFloat(to_) ? -high : 0;
    if (facts(to_).kind == Kind::kSigned) low = -high - 1;
    for (size_t i = 0; i < count_; ++i) {
      void* next = i + 1 == count_ ? target : buffers[i % 2];
      if (steps_[i] != nullptr) {
        steps_[i](source, next, count);
      } else {
        forType(kernels::kClamp, clamped_)(source, next, count, low, high);
      }
      source = next;
    }
  }

 private:
  void add(kernels::ConvertKernel step) {
    if (step != nullptr) steps_[count_++] = step;
  }

  void addClamp(DType type) {
    clamped_ = type;
    steps_[count_++] = nullptr;
  }

  std::array<kernels::ConvertKernel, 4> steps_{};  // Null stands for the clamp.
  size_t count_ = 0;
  DType to_;
  DType clamped_ = DType::kFloat32;
};

}  // namespace

void convertRun(DType from, const void* source, DType to, void* target, size_t count, Rounding rounding) {
  auto* in = static_cast<std::byte*>(const_cast<void*>(source));
  auto* out = static_cast<std::byte*>(target);
  if (from == to && from != DType::kBool && !rounding.saturate) {
    const size_t bytes = byteSize(to);
    return kernels::copyGrid({in, 0, bytes}, {out, 0, bytes}, 1, count, bytes);
  }
  if (from == to && from == DType::kBool) return kernels::kCopyBool(source, target, count);
  const Route route(from, to, rounding);
  forEachPiece(count, route.needsBuffers() ? kBlock : count, [&](size_t start, size_t length) {
    route.run(offsetBy(in, start * byteSize(from)), offsetBy(out, start * byteSize(to)), length);
  });
}

kernels::Compute computeOf(DType dtype) {
  switch (computeType(dtype)) {
    case DType::kFloat32:
      return kernels::Compute::kFloat32;
    case DType::kFloat64:
      return kernels::Compute::kFloat64;
    case DType::kInt32:
      return kernels::Compute::kInt32;
    case DType::kInt64:
      return kernels::Compute::kInt64;
    default:
      return kernels::Compute::kUint64;
  }
}

std::optional<kernels::Stored> storedOf(DType dtype) {
  if (dtype == DType::kFloat32) return kernels::Stored::kFloat32;
  if (dtype == DType::kBFloat16) return kernels::Stored::kBFloat16;
  if (dtype == DType::kFloat16) return kernels::Stored::kFloat16;
  if (dtype == DType::kFloat8E4M3) return kernels::Stored::kFloat8E4M3;
  if (dtype == DType::kFloat8E5M2) return kernels::Stored::kFloat8E5M2;
  if (dtype == DType::kInt8) return kernels::Stored::kInt8;
  if (dtype == DType::kUint8) return kernels::Stored::kUint8;
  return std::nullopt;
}

void reverseBytes(std::byte* elements, size_t count, DType dtype) {
  kernels::reverseBytes(elements, count, byteSize(dtype));
}

}  // namespace ht
