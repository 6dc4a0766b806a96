#pragma once

namespace ht::kernels {

// Whether this processor multiplies float32 subnormals without stalling. Intel's take over a hundred cycles
// for each. WebAssembly cannot ask, so the first call times it, and a clock too coarse for that gives false.
// The answer may choose a kernel, but never a result.
bool subnormalsAreFree();

}  // namespace ht::kernels
