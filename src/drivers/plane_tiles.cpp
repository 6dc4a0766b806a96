#include "drivers/plane_tiles.h"

#include <algorithm>

#include "drivers/slots.h"

namespace ht {

void forEachPlaneTile(const Tensor& out, const PlaneTile& largest, size_t scratchValues, double nanoseconds,
                      FunctionRef<void(const PlaneTile&, float*)> body) {
  const size_t channels = out.shape()[1];
  const size_t height = out.shape()[2];
  const size_t width = out.shape()[3];
  const size_t across = divideUp(width, largest.columns);
  const size_t down = divideUp(height, largest.rows);
  const size_t deep = divideUp(channels, largest.channels);
  const size_t chunks = out.shape()[0] * deep * down * across;
  const Slots slots(chunks, roundUp(scratchValues, 16) * sizeof(float));
  slots.run(chunks, nanoseconds, [&](size_t chunk, size_t slot) {
    const size_t column = chunk % across * largest.columns;
    const size_t row = chunk / across % down * largest.rows;
    const size_t channel = chunk / across / down % deep * largest.channels;
    body({chunk / across / down / deep, channel, row, column, std::min(largest.channels, channels - channel),
          std::min(largest.rows, height - row), std::min(largest.columns, width - column)},
         slots.data<float>(slot));
  });
}

Overlap::Overlap(int64_t first, int64_t step, int64_t positions, int64_t length) {
  const auto before = [&](int64_t end) {
    return std::clamp<int64_t>((end - first + step - 1) / step, 0, positions);
  };
  skipped = before(0);
  count = before(length) - skipped;
  start = first + (skipped * step);
}

}  // namespace ht
