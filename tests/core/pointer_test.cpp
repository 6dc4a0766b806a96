#include "tensor/pointer.h"

#include <algorithm>

#include "support.h"
#include "tensor/views.h"

namespace ht {
namespace {

using Pointers = HeapTest;

TEST_F(Pointers, StartZeroedWithTheWholeCapacity) {
  const Pointer pointer(5, 2);
  EXPECT_EQ(pointer.cursor.limit, 5);
  EXPECT_EQ(std::ranges::count(pointer.remaining(), std::byte{0}), 10);
  EXPECT_FAILS(kOutOfMemory, Pointer(INT64_MAX, 2));
}

TEST_F(Pointers, AnAccessStaysWithinTheLimitAndTheAllocation) {
  Pointer pointer(4, 2);
  pointer.cursor = {.position = 1, .limit = 3};
  EXPECT_EQ(pointer.bytes(4).size(), 4U);
  EXPECT_FAILS(kIndex, pointer.bytes(5));
  pointer.cursor.limit = int64_t{1} << 53;
  EXPECT_FAILS(kIndex, pointer.bytes(7));
  for (const int64_t position : {int64_t{-1}, int64_t{4}, int64_t{1} << 31, -(int64_t{1} << 53)}) {
    pointer.cursor.position = position;
    EXPECT_FAILS(kIndex, pointer.bytes(2));
  }
}

TEST_F(Pointers, AdvancingToTheEndLeavesNothingToRead) {
  Pointer pointer(4, 2);
  const int64_t start = pointer.address();
  pointer.advance(4);
  EXPECT_EQ(pointer.address(), start + 8);
  EXPECT_TRUE(pointer.remaining().empty());
  EXPECT_FAILS(kIndex, pointer.advance(1));
  EXPECT_FAILS(kIndex, pointer.advance(-5));
}

TEST_F(Pointers, AnAliasOfAnotherSizeStaysOnItsByte) {
  Pointer bytes(8, 1);
  bytes.cursor.position = 3;
  const Pointer pairs(bytes, 2);
  EXPECT_EQ(pairs.remaining().data(), bytes.remaining().data());
  EXPECT_EQ(pairs.remaining().size(), 4U);
  EXPECT_FAILS(kArgument, pairs.asTensor(DType::kBFloat16));
}

TEST_F(Pointers, OneFromAViewCannotReachTheRestOfTheStorage) {
  Pointer row(select(counting({3, 2}), {1}));
  EXPECT_EQ(elementsOf(row.asTensor(DType::kInt32)), (List{2, 3}));
  row.cursor.limit = 100;
  EXPECT_FAILS(kIndex, row.bytes(9));
  EXPECT_FAILS(kIndex, row.advance(-1));
  EXPECT_FAILS(kShape, Pointer(reverseAxes(counting({3, 2}))));
}

TEST_F(Pointers, CountsReferencesOverAllAliases) {
  Pointer owner(1, 1);
  auto alias = std::make_unique<Pointer>(owner);
  alias->retain();
  EXPECT_EQ(owner.referenceCount(), 3);
  EXPECT_FALSE(owner.releaseRetained());
  alias.reset();
  EXPECT_TRUE(owner.holdsLastReference());
  EXPECT_EQ(Pointer(1).referenceCount(), -1);
}

TEST_F(Pointers, EveryAliasSeesADeallocation) {
  const Pointer owner(4, 1);
  Pointer(owner).deallocate();
  EXPECT_EQ(heapAccounts().live.count, 0);
  EXPECT_EQ(owner.address(), 0);
  EXPECT_FAILS(kDisposed, owner.bytes(1));
}

TEST_F(Pointers, ASecondDeallocationIsNotCounted) {
  const Pointer pointer(8, 1);
  pointer.deallocate();
  pointer.deallocate();
  EXPECT_TRUE(pointer.isFreed());
  EXPECT_EQ(heapAccounts().live.count, 0);
}

TEST_F(Pointers, OnlyWatchedStorageIsReportedAsFreedAndOnlyOnce) {
  auto tensor = std::make_unique<Tensor>(counting({2}));
  const void* address = Pointer(*tensor).watch();
  Pointer(8, 1).deallocate();
  EXPECT_EQ(takeFreedAddress(), nullptr);
  tensor.reset();
  EXPECT_EQ(takeFreedAddress(), address);
  EXPECT_EQ(takeFreedAddress(), nullptr);
}

TEST_F(Pointers, TheLastHoldOnExposedStorageIsNotCollectable) {
  auto tensor = std::make_unique<Tensor>(counting({2}));
  const Pointer pointer(*tensor);
  pointer.storage()->expose();
  EXPECT_TRUE(pointer.isCollectable());
  EXPECT_TRUE(isCollectable(tensor->storage()));
  tensor.reset();
  EXPECT_TRUE(Pointer(pointer).isCollectable());
  EXPECT_FALSE(pointer.isCollectable());
}

TEST_F(Pointers, StorageThatATensorSharesCannotBeDeallocated) {
  auto tensor = std::make_unique<Tensor>(counting({2}));
  const Pointer first(*tensor);
  const Pointer second(*tensor);
  EXPECT_FAILS(kArgument, first.deallocate());
  EXPECT_FAILS(kArgument, first.reallocate(16));
  tensor.reset();
  first.deallocate();
  EXPECT_TRUE(second.isFreed());
}

TEST_F(Pointers, AFailedReallocationKeepsTheOldMemory) {
  const Pointer old(counting({3}));
  configureHeap(30, 0);
  EXPECT_FAILS(kOutOfMemory, old.reallocate(20));
  EXPECT_EQ(elementsOf(old.reallocate(16).asTensor(DType::kInt32)), (List{0, 1, 2, 0}));
  EXPECT_TRUE(old.isFreed());
}

}  // namespace
}  // namespace ht
