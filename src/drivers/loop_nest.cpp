#include "drivers/loop_nest.h"

namespace ht {

LoopNest::LoopNest(const Dims& shape, std::span<const Tensor* const> operands, size_t skipped)
    : operands_(operands.size()) {
  for (size_t axis = 0; axis + skipped < shape.size(); ++axis) {
    Loop loop{.size = static_cast<size_t>(shape[axis])};
    const size_t fromEnd = shape.size() - axis;
    for (size_t i = 0; i < operands_; ++i) {
      const Tensor& operand = *operands[i];
      if (fromEnd > operand.rank() || operand.shape()[operand.rank() - fromEnd] == 1) continue;
      loop.steps[i] = operand.step(operand.rank() - fromEnd);
    }
    addInner(loop);
  }
}

void LoopNest::addInner(const Loop& loop) {
  if (loop.size == 1) return;
  bool merges = depth_ > 0;
  for (size_t i = 0; merges && i < operands_; ++i)
    merges = (*this)[depth_ - 1].steps[i] == loop.steps[i] * loop.size;
  const size_t outerSize = merges ? (*this)[--depth_].size : 1;
  loops_[depth_++].loop = {.size = outerSize * loop.size, .steps = loop.steps};
}

LoopNest::Loop LoopNest::take(size_t position) {
  if (depth_ == 0) return {};
  const Loop taken = (*this)[position];
  for (--depth_; position < depth_; ++position) loops_[position].loop = (*this)[position + 1];
  return taken;
}

size_t LoopNest::iterations() const {
  size_t count = 1;
  for (size_t i = 0; i < depth_; ++i) count *= (*this)[i].size;
  return count;
}

Offsets LoopNest::offsets(size_t iteration) const {
  Offsets offsets{};
  for (size_t position = depth_; position-- > 0;) {
    const Loop& loop = (*this)[position];
    const size_t index = iteration % loop.size;
    iteration /= loop.size;
    for (size_t i = 0; i < operands_; ++i) offsets[i] += index * loop.steps[i];
  }
  return offsets;
}

}  // namespace ht
