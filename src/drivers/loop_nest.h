#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>

#include "kernels/kernel.h"
#include "tensor/tensor.h"

namespace ht {

inline constexpr size_t kMaxOperands = kernels::kMaxInputs + 1;

// One number of bytes per operand.
using Offsets = std::array<size_t, kMaxOperands>;

// The loops that walk several operands in step, outermost first, with axes merged where memory allows.
class LoopNest {
 public:
  struct Loop {
    size_t size = 1;
    Offsets steps{};
  };

  explicit LoopNest(size_t operands) : operands_(operands) {}

  // Walks `shape`, to which the operands broadcast, less its `skipped` last axes. None of it may be empty.
  LoopNest(const Dims& shape, std::span<const Tensor* const> operands, size_t skipped = 0);
  LoopNest(const Dims& shape, std::initializer_list<const Tensor*> operands, size_t skipped = 0)
      : LoopNest(shape, std::span(operands.begin(), operands.size()), skipped) {}

  void addInner(const Loop& loop);

  // Takes a loop out, for the caller to run itself. An empty nest gives a loop of one step.
  Loop take(size_t position);
  Loop takeInner() { return take(depth_ - 1); }

  [[nodiscard]] size_t depth() const { return depth_; }
  [[nodiscard]] const Loop& operator[](size_t position) const { return loops_[position].loop; }
  [[nodiscard]] size_t iterations() const;
  [[nodiscard]] Offsets offsets(size_t iteration) const;

 private:
  // Left uninitialised: clearing all of them would take longer than a small operation does.
  union Slot {
    Slot() {}
    Loop loop;
  };

  size_t operands_;
  size_t depth_ = 0;
  // Loops of one step are dropped, and fewer than 2^32 elements leave room for no more than 32 others.
  std::array<Slot, kMaxRank> loops_;
};

}  // namespace ht
