#include "tensor/views.h"

#include "support.h"

namespace ht {
namespace {

using Views = HeapTest;

Index range(int64_t start, int64_t stop, int64_t step = 1) {
  return {Index::Kind::kRange, start, stop, step};
}

Tensor sliced(const Tensor& tensor, const std::vector<Index>& indices) { return slice(tensor, indices); }

TEST_F(Views, ANewTensorIsRowMajor) {
  const Tensor tensor(DType::kFloat16, {2, 3, 4});
  EXPECT_EQ(listOf(tensor.strides()), (List{12, 4, 1}));
  EXPECT_TRUE(tensor.isContiguous());
  EXPECT_EQ(heapAccounts().live.bytes, 48);
}

TEST_F(Views, ASizeThatWrapsIsRefused) {
  EXPECT_FAILS(kOutOfMemory, Tensor(DType::kFloat32, {1 << 30}));
  EXPECT_FAILS(kOutOfMemory, Tensor(DType::kFloat64, {int64_t{1} << 31, int64_t{1} << 30}));
}

TEST_F(Views, SlicesFollowPython) {
  const Tensor vector = counting({6});
  EXPECT_EQ(elementsOf(sliced(vector, {range(1, -1, 2)})), (List{1, 3}));
  EXPECT_EQ(elementsOf(sliced(vector, {range(99, -99, -2)})), (List{5, 3, 1}));
  EXPECT_EQ(elementsOf(sliced(vector, {range(4, 2)})), List{});
  EXPECT_EQ(elementsOf(sliced(vector, {range(2, 6, int64_t{1} << 53)})), (List{2}));
  EXPECT_FAILS(kArgument, sliced(vector, {range(0, 6, 0)}));
  EXPECT_FAILS(kIndex, sliced(vector, {range(0, 6), range(0, 6)}));
}

TEST_F(Views, AnEllipsisStandsForTheAxesNotNamed) {
  const Tensor view = sliced(counting({2, 3, 4}), {{.kind = Index::Kind::kNewAxis},
                                                   {.kind = Index::Kind::kEllipsis},
                                                   {.kind = Index::Kind::kAt, .start = -1}});
  EXPECT_EQ(listOf(view.shape()), (List{1, 2, 3}));
  EXPECT_EQ(elementsOf(view), (List{3, 7, 11, 15, 19, 23}));
}

TEST_F(Views, AViewOutlivesItsParentAndAllocatesNothing) {
  const Tensor row = select(counting({2, 3}), {-1});
  EXPECT_EQ(elementsOf(row), (List{3, 4, 5}));
  EXPECT_EQ(heapAccounts().live.count, 1);
}

TEST_F(Views, AxesMoveAndReverse) {
  const Tensor matrix = counting({2, 3});
  EXPECT_EQ(elementsOf(reverseAxes(matrix)), (List{0, 3, 1, 4, 2, 5}));
  EXPECT_FALSE(reverseAxes(matrix).isContiguous());
  EXPECT_TRUE(reverseAxes(counting({1, 3})).isContiguous());
  EXPECT_EQ(elementsOf(flip(matrix, onlyAxis(1))), (List{2, 1, 0, 5, 4, 3}));
  EXPECT_EQ(listOf(permute(counting({2, 3, 4}), {-1, 0, 1}).strides()), (List{1, 12, 4}));
  EXPECT_FAILS(kIndex, permute(matrix, {0}));
}

TEST_F(Views, ReshapingInPlaceKeepsTheOrderOrDeclines) {
  const Tensor gapped = narrow(counting({2, 2, 4}), 2, 0, 2, 2);
  const std::optional<Tensor> merged = reshapeInPlace(gapped, {8});
  EXPECT_EQ(merged ? elementsOf(*merged) : List{}, (List{0, 2, 4, 6, 8, 10, 12, 14}));
  EXPECT_FALSE(reshapeInPlace(reverseAxes(counting({2, 3})), {6}).has_value());
}

TEST_F(Views, BroadcastingRepeatsWithStrideZero) {
  const Tensor column = counting({2, 1});
  EXPECT_EQ(elementsOf(broadcastTo(column, {2, 2, 2})), (List{0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_FAILS(kShape, broadcastTo(column, {3, 1}));
  EXPECT_FAILS(kShape, broadcastTo(column, {2, int64_t{1} << 31}));
  EXPECT_FAILS(kArgument, select(column.readOnly(), {0}).requireWritable());
}

TEST_F(Views, BitcastRescalesTheLastAxis) {
  const Tensor halves = bitcast(counting({2, 3}), DType::kUint16);
  EXPECT_EQ(listOf(halves.shape()), (List{2, 6}));
  EXPECT_EQ(elementsOf(bitcast(narrow(halves, 1, 2, 2), DType::kInt32)), (List{1, 4}));
  EXPECT_FAILS(kShape, bitcast(narrow(halves, 1, 1, 2), DType::kInt32));
  EXPECT_FAILS(kShape, bitcast(counting({3}), DType::kInt64));
}

TEST_F(Views, OverlapIsJudgedByTheBytesSpanned) {
  const Tensor vector = counting({6});
  EXPECT_FALSE(narrow(vector, 0, 0, 3).mayOverlap(narrow(vector, 0, 3, 3)));
  EXPECT_TRUE(narrow(vector, 0, 0, 3).mayOverlap(narrow(vector, 0, 5, 4, -1)));
  EXPECT_FALSE(vector.mayOverlap(narrow(vector, 0, 2, 0)));
  EXPECT_FALSE(vector.mayOverlap(counting({6})));
}

}  // namespace
}  // namespace ht
