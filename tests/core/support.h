#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "base/error.h"
#include "base/heap.h"
#include "tensor/tensor.h"

namespace ht {

using List = std::vector<int64_t>;

inline List listOf(const Dims& dims) { return {dims.begin(), dims.end()}; }

// The code with which a call fails, or kNone.
template <class Call>
ErrorCode failureOf(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code;
  }
  return ErrorCode::kNone;
}

#define EXPECT_FAILS(code, ...) EXPECT_EQ(failureOf([&] { (void)(__VA_ARGS__); }), ErrorCode::code)

// int32 elements 0, 1, 2 and so on.
inline Tensor counting(const Dims& shape) {
  Tensor tensor(DType::kInt32, shape);
  std::iota(tensor.data<int32_t>(), tensor.data<int32_t>() + tensor.size(), 0);
  return tensor;
}

// The int32 elements in row-major order, found through the strides alone.
inline List elementsOf(const Tensor& tensor) {
  List elements;
  for (int64_t position = 0; position < static_cast<int64_t>(tensor.size()); ++position) {
    int64_t offset = 0;
    int64_t rest = position;
    for (size_t axis = tensor.rank(); axis-- > 0; rest /= tensor.shape()[axis]) {
      offset += rest % tensor.shape()[axis] * tensor.strides()[axis];
    }
    elements.push_back(tensor.data<int32_t>()[offset]);
  }
  return elements;
}

// Fails a test that leaves storage behind, and undoes its settings.
class HeapTest : public testing::Test {
 protected:
  void TearDown() override {
    configureHeap(0, 0);
    trackAllocations(false);
    EXPECT_EQ(heapAccounts().live.count, 0);
    EXPECT_EQ(heapAccounts().live.bytes, 0);
  }
};

}  // namespace ht
