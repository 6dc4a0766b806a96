#include "exchange.h"

#include <algorithm>
#include <exception>
#include <vector>

#include "base/error.h"

namespace ht::bindings {
namespace {

std::vector<double> arguments;
double results[kMostResults];

// Makes the text of a shape, dtype or index error show each operand's shape.
void showOperands(ErrorCode code, std::span<const Tensor* const> operands) {
  if (code != ErrorCode::kShape && code != ErrorCode::kDType && code != ErrorCode::kIndex) return;
  if (std::ranges::all_of(operands, [](const Tensor* x) { return failureShows(x->shape()); })) return;
  const char* separator = " (operands: ";
  for (const Tensor* x : operands) {
    extendFailure({separator, name(x->dtype()), " ", x->shape()});
    separator = ", ";
  }
  extendFailure({")"});
}

int report(ErrorCode code) {
  results[0] = addressOf(lastErrorMessage());
  return static_cast<int>(code);
}

// All that the standard library throws here is bad_alloc, or length_error from a vector.
int reportFullHeap() {
  describeFailure({"the heap is full: ", heapAccounts().live.bytes, " bytes are in use and its limit is ",
                   heapAccounts().limit, kHowToFree});
  return report(ErrorCode::kOutOfMemory);
}

}  // namespace

Handle& Call::takeHandle() {
  if (receiver_ != nullptr) return *std::exchange(receiver_, nullptr);
  return *reinterpret_cast<Handle*>(static_cast<uintptr_t>(take()));
}

const Tensor& Call::takeTensor() {
  const Tensor& tensor = static_cast<HandleOf<Tensor>&>(takeHandle()).get();
  if (operandCount_ < operands_.size()) operands_[operandCount_++] = &tensor;
  return tensor;
}

int run(void (*body)(Call&), Handle* receiver) {
  Call call(receiver, arguments.data(), results);
  try {
    body(call);
    return static_cast<int>(ErrorCode::kNone);
  } catch (const Error& error) {
    showOperands(error.code, call.operands());
    return report(error.code);
  } catch (const std::exception&) {
    return reportFullHeap();
  }
}

double resultsAddress() { return addressOf(results); }

double reserveArguments(double count) {
  try {
    arguments.resize(static_cast<size_t>(count));
    return addressOf(arguments.data());
  } catch (const std::exception&) {
    reportFullHeap();
    return 0;
  }
}

template <HandleValue T>
HandleOf<T>* createHandle() {
  try {
    auto* handle = new HandleOf<T>;
    results[0] = addressOf(static_cast<Handle*>(handle));
    return handle;
  } catch (const std::exception&) {
    reportFullHeap();
    return nullptr;
  }
}

template HandleOf<Tensor>* createHandle();
template HandleOf<QuantizedTensor>* createHandle();
template HandleOf<Pointer>* createHandle();

}  // namespace ht::bindings
