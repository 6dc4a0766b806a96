#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "ops/elementwise.h"
#include "tensor/tensor.h"

// What crosses between the languages beside a call's own arguments, so that each operation is one crossing.
// bindings/js/core/exchange.ts mirrors the layout.
namespace ht::bindings {

inline constexpr size_t kLongestList = 512;
inline constexpr size_t kStagingBytes = 256 << 10;

struct Exchange {
  double status;  // An ErrorCode. JavaScript clears it.

  // Of the tensor that was returned last.
  double spare;  // Its position among the spare handles, if it came as null.
  double dtype;
  double rank;
  double shape[kMaxRank];

  struct {
    double value;
    uint64_t bits;
    double kind;
  } scalars[2];

  struct {
    double length;
    double items[kLongestList];
  } lists[2];
};

extern Exchange exchange;

// Elements on their way in or out. The extra bytes let JavaScript start at any alignment.
extern std::byte staging[kStagingBytes + 16];

// Embind would wrap an integer parameter silently, so whole numbers cross as doubles. One past 2^53 becomes
// 2^53, which is still outside every range.
int64_t integer(double whole);

inline double addressOf(const void* data) { return reinterpret_cast<uintptr_t>(data); }

inline DType dtypeOf(int code) { return static_cast<DType>(code); }
inline std::optional<DType> optionalDType(int code) {
  return code < 0 ? std::nullopt : std::optional(dtypeOf(code));
}

Dims list(size_t slot = 0);
void returnList(const Dims& values);

// The axes in the list, or all of them.
AxisSet listedAxes(const Tensor& x, bool all);

Scalar scalar(size_t slot = 0);

// The tensor or, if that is null, the scalar in the slot.
Operand operand(const Tensor* tensor, size_t slot);

// Describes the tensor in the exchange, and hands it to JavaScript: in a spare handle, or else in a new one.
Tensor* publish(Tensor&& tensor);

// Wrapping a new handle takes Embind longer than a small operation takes, so disposed ones are used again.
// Drops the storage and gives the handle's position among the spares, or -1 if there is no room.
int retire(Tensor& handle);

}  // namespace ht::bindings
