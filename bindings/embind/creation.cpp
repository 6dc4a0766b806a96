// Functions that make a tensor.

#include "ops/assemble.h"
#include "ops/create.h"
#include "registry.h"

namespace ht::bindings {

void bindCreation() {
  function("allocate", {"dtype", "a shape", "textBytes"},
           [](DType dtype, const Dims& shape, uint64_t textBytes) {
             return Tensor(dtype, shape, Storage::Kind::kData, textBytes);
           });
  function<zeros>("zeros", {"dtype", "a shape"});
  function("full", {"dtype", "a shape", "the value"},
           [](std::optional<DType> dtype, const Dims& shape, Scalar value) {
             return full(dtype.value_or(value.defaultType()), shape, value);
           });
  function<eye>("eye", {"dtype", "the size"});
  function<arange>("arange", {"dtype", "start", "stop", "step"});
  function("linspace", {"dtype", "start", "stop", "the count"},
           [](DType dtype, double start, double stop, uint64_t count) {
             return linspace(dtype, start, stop, count);
           });
  function<randomUniform>("rand", {"dtype", "a shape", "seed"});
  function<randomNormal>("randn", {"dtype", "a shape", "seed"});
  function<randomIntegers>("randint", {"dtype", "low", "high", "a shape", "seed"});
  function<permutation>("permutation", {"the count", "seed"});
  function<concat>("concat", {"the parts", "the axis"});
  function<stack>("stack", {"the parts", "the axis"});
}

}  // namespace ht::bindings
