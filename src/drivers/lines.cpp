#include "drivers/lines.h"

#include <algorithm>

#include "drivers/loop_nest.h"
#include "drivers/map.h"
#include "drivers/slots.h"
#include "tensor/views.h"

namespace ht {
namespace {

// The loops over every axis of both but one.
LoopNest loopsAround(size_t axis, const Tensor& x, const Tensor& out) {
  LoopNest nest(2);
  for (size_t other = 0; other < x.rank(); ++other) {
    if (other == axis) continue;
    nest.addInner({.size = static_cast<size_t>(x.shape()[other]), .steps = {x.step(other), out.step(other)}});
  }
  return nest;
}

}  // namespace

void forEachLine(const Tensor& x, const Tensor& out, size_t axis, double nanosecondsPerElement, LineBody body,
                 int64_t scratchBytes) {
  constexpr size_t kChunkSize = 8192;
  if (out.empty()) return;
  const LoopNest nest = loopsAround(axis, x, out);
  const size_t lines = nest.iterations();
  const size_t linesPerChunk = divideUp(kChunkSize, x.shape()[axis]);
  const Matrix from{x.data(), x.dtype(), 0, x.step(axis)};
  const Matrix to{out.data(), out.dtype(), 0, out.step(axis)};
  const size_t chunks = divideUp(lines, linesPerChunk);
  const Slots slots(chunks, scratchBytes);
  slots.run(chunks, nanosecondsPerElement * x.size(), [&](size_t chunk, size_t slot) {
    const size_t first = chunk * linesPerChunk;
    for (size_t i = 0; i < std::min(linesPerChunk, lines - first); ++i) {
      const Offsets offsets = nest.offsets(first + i);
      body(from.movedBy(offsets[0]), to.movedBy(offsets[1]), slots.data(slot));
    }
  });
}

void forEachBundle(const Tensor& x, const Tensor& out, size_t axis, size_t widest,
                   double nanosecondsPerElement,
                   FunctionRef<void(const Matrix&, const Matrix&, size_t)> body) {
  constexpr size_t kChunkSize = 16384;
  if (out.empty()) return;
  LoopNest nest = loopsAround(axis, x, out);
  const LoopNest::Loop across = nest.takeInner();
  widest = std::min(widest, across.size);
  const size_t bundles = divideUp(across.size, widest);
  const Matrix from{x.data(), x.dtype(), x.step(axis), across.steps[0]};
  const Matrix to{out.data(), out.dtype(), out.step(axis), across.steps[1]};
  const size_t taskSize = x.shape()[axis] * widest;
  parallelPieces(nest.iterations() * bundles, kChunkSize / taskSize, nanosecondsPerElement * taskSize,
                 [&](size_t first, size_t count) {
                   for (size_t task = first; task < first + count; ++task) {
                     const Offsets offsets = nest.offsets(task / bundles);
                     const size_t column = task % bundles * widest;
                     body(from.movedBy(offsets[0]).at(0, column), to.movedBy(offsets[1]).at(0, column),
                          std::min(widest, across.size - column));
                   }
                 });
}

void forEachSlab(const Tensor& x, const Tensor& out, AxisSet axes,
                 FunctionRef<void(const Tensor&, const Tensor&)> body) {
  size_t lines = 1;
  for (size_t axis = 0; axis < out.rank(); ++axis) lines *= contains(axes, axis) ? 1 : out.shape()[axis];
  if (lines <= kSlabLines) return body(x, out);
  size_t axis = 0;
  while (contains(axes, axis) || out.shape()[axis] == 1) ++axis;
  const auto size = static_cast<size_t>(out.shape()[axis]);
  forEachPiece(size, std::max<size_t>(kSlabLines / (lines / size), 1), [&](size_t start, size_t length) {
    forEachSlab(narrow(x, axis, start, length), narrow(out, axis, start, length), axes, body);
  });
}

}  // namespace ht
