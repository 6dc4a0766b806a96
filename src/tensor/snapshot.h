#pragma once

#include "tensor/tensor.h"

namespace ht {

// A tensor's values as they are now. It shares their storage until something is about to write over them.
class Snapshot {
 public:
  explicit Snapshot(Tensor tensor);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // A copy of this handle does not follow the values when they move, so it is good until the next write.
  [[nodiscard]] const Tensor& values() const { return values_; }

  // While none does, a write needs no preparing.
  static bool anySharesStorage();

  // Moves each snapshot that `target` may overlap to storage of its own. Fails if there is no room.
  static void prepareWrite(const Tensor& target);

 private:
  Tensor values_;
};

}  // namespace ht
