#include "drivers/finite.h"

#include <atomic>

#include "drivers/copy.h"
#include "drivers/map.h"
#include "kernels/reduce.h"

namespace ht {

bool allFinite(const Tensor& x) {
  constexpr size_t kRun = 65536;
  const DType dtype = x.dtype();
  if (!isFloat(dtype)) return true;
  const auto isFinite = [&](const void* run, size_t count) {
    return !kernels::anyMagnitudeAbove(run, count, byteSize(dtype), largestFiniteBits(dtype));
  };
  const bool inPlace = x.isContiguous();
  if (inPlace && x.size() <= kRun) return isFinite(x.data(), x.size());
  std::atomic<bool> finite = true;
  parallelPieces(x.size(), inPlace ? kRun : kBlockSize, kCheap / 2, [&](size_t start, size_t count) {
    Block block;
    if (!inPlace) readRange(x, start, count, dtype, &block);
    if (!isFinite(inPlace ? offsetBy(x.data(), start * byteSize(dtype)) : block.bytes, count)) finite = false;
  });
  return finite;
}

}  // namespace ht
