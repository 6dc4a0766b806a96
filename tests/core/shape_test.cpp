#include "tensor/shape.h"

#include "support.h"

namespace ht {
namespace {

constexpr int64_t twoTo(int power) { return int64_t{1} << power; }

TEST(Dims, KeepsItsValuesAcrossTheInlineLimit) {
  Dims dims;
  for (int64_t value = 0; value < 8; ++value) dims.insert(0, value);
  const Dims copy = dims;
  for (int i = 0; i < 5; ++i) dims.erase(1);
  EXPECT_EQ(listOf(dims), (List{7, 1, 0}));
  EXPECT_EQ(listOf(copy), (List{7, 6, 5, 4, 3, 2, 1, 0}));
}

TEST(PartialShape, CountsElements) {
  EXPECT_EQ(checkPartialShape({}), 1);
  EXPECT_EQ(checkPartialShape({2, 3}), 6);
  EXPECT_EQ(checkPartialShape({2, 0}), 0);
  EXPECT_EQ(checkPartialShape({0, -1}), -1);
}

TEST(PartialShape, HasTensorFlowsLimits) {
  EXPECT_EQ(checkPartialShape(Dims(254, 1)), 1);
  EXPECT_FAILS(kShape, checkPartialShape(Dims(255, 1)));
  EXPECT_EQ(checkPartialShape({7, INT64_MAX / 7}), INT64_MAX);
  EXPECT_FAILS(kShape, checkPartialShape({twoTo(32), twoTo(31)}));
  EXPECT_FAILS(kShape, checkPartialShape({-2}));
}

TEST(PartialShape, OverflowsWhereverAZeroOrAnUnknownStands) {
  EXPECT_FAILS(kShape, checkPartialShape({0, twoTo(40), twoTo(40)}));
  EXPECT_FAILS(kShape, checkPartialShape({twoTo(40), twoTo(40), 0}));
  EXPECT_FAILS(kShape, checkPartialShape({twoTo(40), -1, twoTo(40)}));
}

TEST(PartialShape, MergesWhatIsCompatible) {
  EXPECT_TRUE(areCompatible({2, -1}, {-1, 0}));
  EXPECT_FALSE(areCompatible({2, -1}, {3, -1}));
  EXPECT_FALSE(areCompatible({-1}, {-1, -1}));
  EXPECT_EQ(listOf(mergeShapes({2, -1, -1}, {-1, 0, -1})), (List{2, 0, -1}));
  EXPECT_FAILS(kShape, mergeShapes({2}, {3}));
  EXPECT_FAILS(kShape, mergeShapes({twoTo(40), -1}, {-1, twoTo(40)}));
  EXPECT_FAILS(kShape, mergeShapes({2}, {2, 1}));
  EXPECT_STREQ(lastErrorMessage(), "ranks 1 and 2 differ: [2] and [2,1]");
}

TEST(PartialShape, Splices) {
  EXPECT_EQ(listOf(spliceShape({1, 2, 3}, 1, 2, {8, 9})), (List{1, 8, 9, 3}));
  EXPECT_EQ(listOf(spliceShape({1}, 1, 1, {-1})), (List{1, -1}));
  EXPECT_FAILS(kIndex, spliceShape({1}, 1, 2, {}));
  EXPECT_FAILS(kIndex, spliceShape({1}, -1, 0, {}));
  EXPECT_FAILS(kShape, spliceShape(Dims(254, 1), 0, 0, {1}));
}

TEST(PartialShape, RemovesRangesWithMinusOneAsTheEnd) {
  EXPECT_EQ(listOf(removeSizes({1, 2, 3, 4}, 1, -1)), (List{1}));
  EXPECT_EQ(listOf(removeSizes({1, 2, 3, 4}, -3, -2)), (List{1, 2, 4}));
  EXPECT_EQ(listOf(removeSizes({1, 2, 3, 4}, 3, 1)), (List{1, 2, 3, 4}));
  EXPECT_FAILS(kIndex, removeSizes({1, 2}, 0, 3));
  EXPECT_FAILS(kIndex, removeSizes({1, 2}, -4, 1));
}

TEST(Shape, AddsATensorsLimits) {
  EXPECT_EQ(checkShape(Dims(32, 1)), 1);
  EXPECT_FAILS(kShape, checkShape(Dims(33, 1)));
  EXPECT_FAILS(kShape, checkShape({2, -1}));
  EXPECT_FAILS(kShape, checkShape({0, twoTo(53)}));
}

TEST(Shape, Broadcasts) {
  EXPECT_EQ(listOf(broadcastShapes({8, 1, 6, 1}, {7, 1, 5})), (List{8, 7, 6, 5}));
  EXPECT_EQ(listOf(broadcastShapes({1}, {0})), (List{0}));
  EXPECT_FAILS(kShape, broadcastShapes({2, 1}, {8, 4, 3}));
}

TEST(Shape, InfersOneSize) {
  EXPECT_EQ(listOf(inferShape({-1, 4}, {2, 6})), (List{3, 4}));
  EXPECT_FAILS(kShape, inferShape({-1, 5}, {2, 6}));
  EXPECT_FAILS(kShape, inferShape({-1, -1}, {2, 6}));
  EXPECT_FAILS(kShape, inferShape({-1, 0}, {0}));
}

TEST(Shape, ChecksEachCoordinateAgainstItsOwnAxis) {
  EXPECT_EQ(rowMajorPosition({1, -1}, {2, 3}), 5);
  EXPECT_FAILS(kIndex, rowMajorPosition({0, 3}, {2, 3}));
  EXPECT_FAILS(kIndex, rowMajorPosition({1, -4}, {2, 3}));
  EXPECT_FAILS(kIndex, rowMajorPosition({}, {2, 3}));
}

TEST(Shape, ResolvesAxes) {
  EXPECT_EQ(resolveAxes({0, -1}, {2, 3, 4}), 0b101U);
  EXPECT_EQ(allAxes(32), UINT32_MAX);
  EXPECT_FAILS(kIndex, resolveAxes({2, -1}, {2, 3, 4}));
  EXPECT_FAILS(kIndex, resolveAxis(0, {}));
}

}  // namespace
}  // namespace ht
