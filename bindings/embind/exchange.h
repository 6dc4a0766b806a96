#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "handle.h"

// The calling convention. JavaScript writes a call's arguments to the heap as a row of numbers, and calls a
// function that returns an ErrorCode. It then reads a row of results, or else the address of a message.
// crossing.h says which numbers stand for a value, and bindings/js/core/exchange.ts is the other side.
namespace ht::bindings {

// The most items in a list, other than one of tensors.
inline constexpr size_t kLongestList = 512;

// Numbers in the row of results.
inline constexpr size_t kMostResults = 4 * kLongestList;

// Elements on their way in or out pass through a buffer of this size.
inline constexpr size_t kTransferBytes = 256 << 10;

// The extra bytes let JavaScript start at any alignment.
alignas(64) inline std::byte transferBuffer[kTransferBytes + 16];

inline double addressOf(const void* data) { return reinterpret_cast<uintptr_t>(data); }

// One call's place in the two rows.
class Call {
 public:
  Call(Handle* receiver, const double* arguments, double* results)
      : receiver_(receiver), argument_(arguments), result_(results) {}

  double take() { return *argument_++; }
  void give(double number) { *result_++ = number; }

  // A method's receiver comes through Embind, and any other handle as its address.
  Handle& takeHandle();

  // Also notes the tensor, for a failure to show.
  const Tensor& takeTensor();

  [[nodiscard]] std::span<const Tensor* const> operands() const { return {operands_.data(), operandCount_}; }

 private:
  Handle* receiver_;
  const double* argument_;
  double* result_;
  size_t operandCount_ = 0;
  std::array<const Tensor*, 8> operands_;
};

// Gives an ErrorCode, so no C++ exception reaches JavaScript.
int run(void (*body)(Call&), Handle* receiver);

// The convention itself rests on these three, so Embind calls them directly. After a failure each gives 0,
// and the results hold a message.
double resultsAddress();
double reserveArguments(double count);  // Keeps those that are written, and gives the row's address.
template <HandleValue T>
HandleOf<T>* createHandle();  // The results hold its address.

}  // namespace ht::bindings
