#include "tensor/snapshot.h"

#include <algorithm>

#include "support.h"
#include "tensor/pointer.h"

namespace ht {
namespace {

using Snapshots = HeapTest;

void overwrite(const Tensor& contiguous) {
  contiguous.requireWritable();
  std::fill_n(contiguous.data<int32_t>(), contiguous.size(), -1);
}

TEST_F(Snapshots, ShareStorageUntilAWriteMeetsThem) {
  const Tensor whole = counting({10});
  const Snapshot backwards(whole.view({3}, {-2}, 5));
  overwrite(whole.view({4}, {1}, 6));
  EXPECT_EQ(backwards.values().storage(), whole.storage());
  overwrite(whole);
  EXPECT_EQ(elementsOf(backwards.values()), (List{5, 3, 1}));
  EXPECT_EQ(backwards.values().storage()->bytes(), 5 * sizeof(int32_t));
}

TEST_F(Snapshots, OutlastAWriteThroughAPointer) {
  const Tensor tensor = counting({2});
  const Pointer pointer(tensor);
  const Snapshot snapshot(tensor);
  std::ranges::fill(pointer.writableBytes(8), std::byte{0xff});
  EXPECT_EQ(elementsOf(snapshot.values()), (List{0, 1}));
}

TEST_F(Snapshots, RefuseAWriteThatLeavesNoRoomForThem) {
  const Tensor tensor = counting({4});
  configureHeap(20, 0);
  {
    const Snapshot snapshot(tensor);
    EXPECT_FAILS(kOutOfMemory, overwrite(tensor));
    EXPECT_EQ(elementsOf(snapshot.values()), (List{0, 1, 2, 3}));
  }
  EXPECT_FAILS(kNone, overwrite(tensor));
}

}  // namespace
}  // namespace ht
