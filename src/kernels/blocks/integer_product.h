#pragma once

#include "kernels/blocks/interleaving.h"

namespace ht::kernels {

struct IntegerKernels {
  Weave weave;
};

}  // namespace ht::kernels
