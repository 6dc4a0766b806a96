#include "guard.h"

#include <algorithm>
#include <exception>
#include <utility>

namespace ht::bindings {

namespace {

// Makes the text of a shape, dtype or index error show each operand's shape. Null ones are skipped.
void showOperands(const Error& error, std::span<const Tensor* const> operands) {
  if (error.code == ErrorCode::kArgument || error.code > ErrorCode::kIndex) return;
  const auto isShown = [](const Tensor* x) { return x == nullptr || failureShows(x->shape()); };
  if (std::ranges::all_of(operands, isShown)) return;
  const char* separator = " (operands: ";
  for (const Tensor* x : operands) {
    if (x == nullptr) continue;
    extendFailure({separator, name(x->dtype()), " ", x->shape()});
    separator = ", ";
  }
  extendFailure({")"});
}

}  // namespace

void recordFailure(std::span<const Tensor* const> operands) {
  if (!listedOperands.empty()) operands = std::exchange(listedOperands, {});
  try {
    throw;
  } catch (const Error& error) {
    showOperands(error, operands);
    exchange.status = static_cast<int>(error.code);
  } catch (const std::exception&) {
    // All that the standard library throws here: bad_alloc, or length_error from a vector.
    describeFailure({"the heap is full: ", heapAccounts().live.bytes, " bytes are in use and its limit is ",
                     heapAccounts().limit});
    exchange.status = static_cast<int>(ErrorCode::kOutOfMemory);
  }
}

}  // namespace ht::bindings
