#include "drivers/lines.h"

#include <algorithm>

#include "base/parallel.h"

namespace ht {

LoopNest loopsAround(size_t axis, const Tensor& x, const Tensor& out) {
  LoopNest nest(2);
  for (size_t other = 0; other < x.rank(); ++other) {
    if (other == axis) continue;
    nest.addInner({.size = static_cast<size_t>(x.shape()[other]), .steps = {x.step(other), out.step(other)}});
  }
  return nest;
}

void forEachLine(const Tensor& x, const Tensor& out, size_t axis, double nanosecondsPerElement,
                 FunctionRef<void(const Matrix&, const Matrix&, size_t)> body) {
  constexpr size_t kChunkSize = 8192;
  if (out.empty()) return;
  const LoopNest nest = loopsAround(axis, x, out);
  const size_t lines = nest.iterations();
  const size_t linesPerChunk = divideUp(kChunkSize, x.shape()[axis]);
  const Matrix from{x.data(), x.dtype(), 0, x.step(axis)};
  const Matrix to{out.data(), out.dtype(), 0, out.step(axis)};
  parallelFor(divideUp(lines, linesPerChunk), nanosecondsPerElement * x.size(),
              [&](size_t chunk, size_t thread) {
                const size_t first = chunk * linesPerChunk;
                for (size_t i = 0; i < std::min(linesPerChunk, lines - first); ++i) {
                  const Offsets offsets = nest.offsets(first + i);
                  body(from.movedBy(offsets[0]), to.movedBy(offsets[1]), thread);
                }
              });
}

}  // namespace ht
