#pragma once

#include <cstddef>

#include "drivers/row_source.h"
#include "kernels/patches.h"

namespace ht {

// The patches of a convolution as the rows of a factor. They go from the image straight to the panels.
class PatchRows final : public RowSource {
 public:
  PatchRows(const kernels::Patches& patches, DType dtype) : patches_(patches), dtype_(dtype) {}

  [[nodiscard]] const Matrix* matrix() const override { return nullptr; }
  void copy(const RowRange& range, const Matrix& to) const override;
  void packRight(const RowRange& range, DType compute, std::byte* panels, std::byte* spare) const override;

 private:
  kernels::Patches patches_;
  DType dtype_;
};

}  // namespace ht
