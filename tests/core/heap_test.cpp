#include "base/heap.h"

#include "support.h"

namespace ht {
namespace {

using Heap = HeapTest;
constexpr auto kData = Storage::Kind::kData;

TEST_F(Heap, CountsDataAndLeavesScratchOut) {
  const Storage data(100, kData);
  const Storage empty(0, kData);
  const Storage temporary(50, Storage::Kind::kScratch);
  const Scratch scratch(50);
  EXPECT_EQ(heapAccounts().live.bytes, 100);
  EXPECT_EQ(heapAccounts().live.count, 2);
  EXPECT_NE(empty.data(), nullptr);
}

TEST_F(Heap, RemembersItsPeak) {
  const int64_t higher = heapAccounts().peakBytes + 10;
  std::make_unique<Storage>(higher, kData).reset();
  const Storage small(1, kData);
  EXPECT_EQ(heapAccounts().peakBytes, higher);
}

TEST_F(Heap, AlignsLargeBlocksToACacheLine) {
  const Storage storage(1025, kData);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(storage.data()) % 64, 0U);
}

TEST_F(Heap, TheCapMayBeReachedButNotPassed) {
  configureHeap(100, 0);
  const Storage first(60, kData);
  EXPECT_FAILS(kOutOfMemory, Storage(41, kData));
  EXPECT_STREQ(lastErrorMessage(),
               "cannot allocate 41 bytes: 60 are in use and maxBytes is 100; free the tensors that you no "
               "longer need with scope() or dispose()");
  EXPECT_FAILS(kNone, Storage(40, kData));
}

TEST_F(Heap, RefusesWhat32BitsCannotAddress) {
  EXPECT_FAILS(kOutOfMemory, Storage(int64_t{1} << 32, kData));
  EXPECT_FAILS(kOutOfMemory, Storage(INT64_MAX, kData));
  EXPECT_FAILS(kOutOfMemory, Scratch(int64_t{1} << 32));
}

TEST_F(Heap, TracksSitesWhileOn) {
  const Storage before(1, kData);
  trackAllocations(true);
  auto during = std::make_unique<Storage>(24, kData);
  EXPECT_FALSE(before.awaitsSite());
  ASSERT_TRUE(during->awaitsSite());
  during->setSite(3);
  EXPECT_EQ(siteUsage(3).bytes, 24);
  during.reset();
  EXPECT_EQ(siteUsage(3).count, 0);
}

TEST_F(Heap, TheLastReferenceToExposedStorageIsNotCollectable) {
  const auto storage = std::make_shared<Storage>(8, kData);
  EXPECT_TRUE(isCollectable(storage));
  storage->expose();
  EXPECT_FALSE(isCollectable(storage));
  EXPECT_TRUE(isCollectable(std::shared_ptr<Storage>(storage)));
}

}  // namespace
}  // namespace ht
