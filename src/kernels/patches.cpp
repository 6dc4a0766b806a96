#include "kernels/patches.h"

#include <algorithm>
#include <cstdint>

#include "kernels/kernel.h"
#include "simd/readers.h"
#include "simd/vec.h"

namespace ht::kernels {
namespace {

using namespace simd;

// One tap of the patches, through a run of channels.
struct TapRun {
  const std::byte* from;
  size_t planeStep;
  std::byte* to;
  size_t toStep;
  const std::byte* end;
};

// Lanes that lie in the padding are read too, and then cleared.
template <class Read>
[[gnu::always_inline]] void copyWords(TapRun run, const I32 (&inside)[2], const Read& read) {
#pragma clang loop unroll(disable)
  do {
    const Eight values = read(reinterpret_cast<const float*>(run.from));
    store(reinterpret_cast<int32_t*>(run.to), as<I32>(values.first) & inside[0]);
    store(reinterpret_cast<int32_t*>(run.to) + 4, as<I32>(values.second) & inside[1]);
    run.from = offsetBy(run.from, run.planeStep);
    run.to += run.toStep;
  } while (run.to < run.end);
}

void copyHalves(TapRun run, U16 inside) {
#pragma clang loop unroll(disable)
  do {
    store(reinterpret_cast<uint16_t*>(run.to), load(reinterpret_cast<const uint16_t*>(run.from)) & inside);
    run.from = offsetBy(run.from, run.planeStep);
    run.to += run.toStep;
  } while (run.to < run.end);
}

template <class T>
void copyLane(TapRun run, size_t lane, size_t offset, bool inside) {
#pragma clang loop unroll(disable) vectorize(disable)
  do {
    reinterpret_cast<T*>(run.to)[lane] = inside ? *reinterpret_cast<const T*>(offsetBy(run.from, offset)) : 0;
    run.from = offsetBy(run.from, run.planeStep);
    run.to += run.toStep;
  } while (run.to < run.end);
}

// `offsets` are 0 in the padding.
[[gnu::noinline]] void copyScattered(TapRun run, size_t bytes, U32 low, U32 high, I32 lowInside,
                                     I32 highInside) {
  if (bytes == 4) {
    return copyWords(run, {lowInside, highInside}, [&](const float* plane) {
      const auto four = [&](U32 offsets) {
        return F32{*offsetBy(plane, offsets[0]), *offsetBy(plane, offsets[1]), *offsetBy(plane, offsets[2]),
                   *offsetBy(plane, offsets[3])};
      };
      return Eight{.first = four(low), .second = four(high)};
    });
  }
  const auto copy = bytes == 1 ? copyLane<uint8_t> : bytes == 2 ? copyLane<uint16_t> : copyLane<uint64_t>;
#pragma clang loop unroll(disable)
  for (size_t lane = 0; lane < kPatchLanes; ++lane)
    copy(run, lane, (lane < 4 ? low : high)[lane % 4], (lane < 4 ? lowInside : highInside)[lane % 4] != 0);
}

// Where the first tap of each patch lies. Positions wrap, so those before the plane compare as beyond it.
struct Corners {
  uint32_t rows[kPatchLanes];
  uint32_t columns[kPatchLanes];
  uint32_t offsets[kPatchLanes];
  int32_t used[kPatchLanes];
  size_t spacing;  // In elements, if the patches lie evenly and one or two apart; else 0.
};

Corners cornersOf(const Patches& patches, size_t first, size_t count) {
  const auto& [down, across] = patches.window;
  Corners corners;
  size_t row = first / patches.resultWidth;
  size_t column = first % patches.resultWidth;
  corners.spacing = across.stride <= 2 ? across.stride : 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t lane = 0; lane < kPatchLanes; ++lane) {
    corners.rows[lane] = (row * down.stride) - down.before;
    corners.columns[lane] = (column * across.stride) - across.before;
    corners.offsets[lane] =
        (corners.rows[lane] * patches.plane.rowStep) + (corners.columns[lane] * patches.plane.columnStep);
    corners.used[lane] = lane < count ? -1 : 0;
    if (lane < count &&
        corners.offsets[lane] != corners.offsets[0] + (lane * corners.spacing * patches.elementBytes))
      corners.spacing = 0;
    if (++column == patches.resultWidth) {
      column = 0;
      ++row;
    }
  }
  return corners;
}

}  // namespace

// A tap's place and mask are the same in every channel, so taps are the outer loop.
void gatherPatches(const Patches& patches, size_t first, size_t count, size_t start, size_t depth,
                   std::byte* to) {
  const auto [data, rowStep, columnStep] = patches.plane;
  const size_t bytes = patches.elementBytes;
  const Corners corners = cornersOf(patches, first, count);
  const bool hasVectors = bytes == 4 ? corners.spacing > 0 : bytes == 2 && corners.spacing == 1;
  // Whole vectors may start at this many offsets, and stay within the plane.
  const size_t planeBytes = ((patches.height - 1) * rowStep) + (patches.width * bytes);
  const size_t vectorBytes = kPatchLanes * corners.spacing * bytes;
  const bool isPlain = hasVectors && columnStep == bytes && static_cast<int32_t>(rowStep) >= 0;
  const size_t safeOffsets = isPlain && planeBytes >= vectorBytes ? planeBytes - vectorBytes + 1 : 0;

  const size_t tapsAcross = patches.window.across.size;
  const size_t tapsDown = patches.window.down.size;
  const size_t taps = tapsAcross * tapsDown;
  const size_t rowDilation = patches.window.down.dilation;
  const size_t columnDilation = patches.window.across.dilation;
  const U32 height = splat<uint32_t>(patches.height);
  const U32 width = splat<uint32_t>(patches.width);
  TapRun run{.from = offsetBy(data, start / taps * patches.planeStep),
             .planeStep = patches.planeStep,
             .to = to,
             .toStep = std::min(taps, depth) * kPatchLanes * bytes,
             .end = to + (depth * kPatchLanes * bytes)};
  size_t tapRow = start % taps / tapsAcross;
  size_t tapColumn = start % tapsAcross;
  for (const std::byte* last = to + run.toStep; run.to != last; run.to += kPatchLanes * bytes) {
    const uint32_t row = tapRow * rowDilation;
    const uint32_t column = tapColumn * columnDilation;
    const uint32_t shift = (row * rowStep) + (column * columnStep);
    const auto insideOf = [&](size_t lane) {
      return (load(corners.rows + lane) + row < height) & (load(corners.columns + lane) + column < width) &
             load(corners.used + lane);
    };
    const I32 inside[] = {insideOf(0), insideOf(4)};
    TapRun shifted = run;
    shifted.from = offsetBy(run.from, corners.offsets[0] + shift);
    if (corners.offsets[0] + shift >= safeOffsets) {
      copyScattered(run, bytes, (load(corners.offsets) + shift) & as<U32>(inside[0]),
                    (load(corners.offsets + 4) + shift) & as<U32>(inside[1]), inside[0], inside[1]);
    } else if (bytes == 2) {
      copyHalves(shifted, packSaturating(inside[0], inside[1]));
    } else if (corners.spacing == 1) {
      copyWords(shifted, inside, [](const float* from) { return loadEight(from); });
    } else {
      copyWords(shifted, inside, [](const float* from) {
        return Eight{.first = splitEvenOdd(loadEight(from)).first,
                     .second = splitEvenOdd(loadEight(from + 8)).first};
      });
    }
    if (++tapColumn < tapsAcross) continue;
    tapColumn = 0;
    if (++tapRow < tapsDown) continue;
    tapRow = 0;
    run.from = offsetBy(run.from, run.planeStep);
  }
}

}  // namespace ht::kernels
