#include "drivers/blocks.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "drivers/map.h"
#include "drivers/matrix.h"
#include "kernels/blocks/integer_product.h"
#include "kernels/reduce.h"

namespace ht {
namespace {

using kernels::kWovenRows;

// Staged pieces are whole blocks, and take less room than their values.
static_assert(std::ranges::all_of(kBlockFormats, [](const BlockFormatFacts& format) {
  return kBlockSize % format.values == 0 && format.bytes <= 2 * format.values;
}));
struct StagedBlocks {
  std::byte bytes[2 * kBlockSize];
};

template <size_t... kCode>
auto allCodecs(std::index_sequence<kCode...> /*codes*/) {
  return std::array{kernels::blockCodecFor<kBlockFormats[kCode].name>()...};
}

// NOLINTNEXTLINE(cert-err58-cpp, bugprone-throwing-static-initialization): each gives constants.
const auto kCodecs = allCodecs(std::make_index_sequence<std::size(kBlockFormats)>());

// Blocks that follow one another in one row, or in rows that are not woven.
struct Run {
  std::byte* data;
  size_t count;
  const kernels::Weave* weave;  // Null if they lie as in a file.
  size_t lane;
};

Run runAt(const QuantizedTensor& q, size_t first, size_t most) {
  const size_t bytes = facts(q.format()).bytes;
  const kernels::IntegerKernels* integer = codecOf(q.format()).integer;
  const size_t row = first / q.blocksInRow();
  if (integer == nullptr || row >= q.rowCount() / kWovenRows * kWovenRows)
    return {offsetBy(q.storage()->data(), first * bytes), most, nullptr, 0};
  const size_t lane = row % kWovenRows;
  const size_t within = first % q.blocksInRow();
  const size_t offset = (((row - lane) * q.blocksInRow()) + (kWovenRows * within)) * bytes;
  return {offsetBy(q.storage()->data(), offset), std::min(most, q.blocksInRow() - within), &integer->weave,
          lane};
}

}  // namespace

const kernels::BlockCodec& codecOf(BlockFormat format) { return kCodecs[static_cast<size_t>(format)]; }

void writeBlocks(const QuantizedTensor& target, size_t first, size_t count, const std::byte* blocks) {
  const size_t bytes = facts(target.format()).bytes;
  for (size_t done = 0; done < count;) {
    const Run run = runAt(target, first + done, count - done);
    if (run.weave != nullptr) {
      kernels::weaveRow(*run.weave, blocks + (done * bytes), run.count, run.lane, run.data);
    } else {
      std::memcpy(run.data, blocks + (done * bytes), run.count * bytes);
    }
    done += run.count;
  }
}

void readBlocks(const QuantizedTensor& source, size_t first, size_t count, std::byte* blocks) {
  const size_t bytes = facts(source.format()).bytes;
  for (size_t done = 0; done < count;) {
    const Run run = runAt(source, first + done, count - done);
    if (run.weave != nullptr) {
      kernels::unweaveRow(*run.weave, run.data, run.count, run.lane, blocks + (done * bytes));
    } else {
      std::memcpy(blocks + (done * bytes), run.data, run.count * bytes);
    }
    done += run.count;
  }
}

void decodeRange(const QuantizedTensor& source, size_t start, size_t count, DType dtype, void* buffer) {
  const size_t blockValues = facts(source.format()).values;
  StagedBlocks blocks;
  alignas(16) float staged[kBlockSize];
  for (size_t done = 0; done < count;) {
    const size_t skipped = (start + done) % blockValues;
    const size_t length = std::min(count - done, kBlockSize - skipped);
    const size_t blockCount = divideUp(skipped + length, blockValues);
    void* target = offsetBy(static_cast<std::byte*>(buffer), done * byteSize(dtype));
    const bool direct = dtype == DType::kFloat32 && length == blockCount * blockValues;
    readBlocks(source, (start + done) / blockValues, blockCount, blocks.bytes);
    codecOf(source.format()).decode(blocks.bytes, blockCount, direct ? static_cast<float*>(target) : staged);
    if (!direct) convertRun(DType::kFloat32, staged + skipped, dtype, target, length);
    done += length;
  }
}

void encodeBlocks(const QuantizedTensor& target, size_t first, size_t count,
                  FunctionRef<void(size_t, size_t, float*)> read) {
  const BlockFormatFacts& format = facts(target.format());
  const auto limit = std::bit_cast<uint32_t>(static_cast<float>(format.largest));
  std::atomic<bool> fits = true;
  parallelPieces(count * format.values, kBlockSize, kernels::kCostly, [&](size_t start, size_t length) {
    if (!fits) return;
    alignas(16) float values[kBlockSize];
    read(start, length, values);
    if (kernels::anyMagnitudeAbove(values, length, sizeof(float), limit)) {
      fits = false;
      return;
    }
    StagedBlocks blocks;
    codecOf(target.format()).encode(values, length / format.values, blocks.bytes);
    writeBlocks(target, first + (start / format.values), length / format.values, blocks.bytes);
  });
  if (fits) return;
  fail(ErrorCode::kArgument, {format.name, " cannot hold NaN, infinity or a magnitude above ",
                              int64_t{format.largest}, ", and ", target.shape(), " has one"});
}

}  // namespace ht
