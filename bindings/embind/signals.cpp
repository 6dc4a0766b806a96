// Images and signals.

#include "ops/convolve.h"
#include "ops/fourier.h"
#include "ops/pool.h"
#include "ops/resize.h"
#include "registry.h"

namespace ht::bindings {

template <>
constexpr std::tuple kFields<SlideOptions>{Field{"stride", &SlideOptions::stride},
                                           Field{"padding", &SlideOptions::padding},
                                           Field{"dilation", &SlideOptions::dilation}};

void bindSignals() {
  method<conv>("conv", {"the weight", "the bias", "the window", "groups"});
  method<convTranspose>("convTranspose", {"the weight", "the bias", "the window", "groups", "outputPadding"});
  method<maxPool>("maxPool", {"the size", "the window", "ceilMode"});
  method<averagePool>("averagePool", {"the size", "the window", "ceilMode", "countIncludePad"});
  method("resize", {"the size", "mode", "antialias", "alignCorners"},
         [](const Tensor& x, const Dims& sizes, ResizeMode mode, bool antialias, bool alignCorners) {
           return resize(x, sizes, {mode, antialias, alignCorners});
         });
  method<fourier>("fourier", {"name", "n", "axis"});
  method<stft>("stft", {"the size", "hop", "the window", "center"});
  function<hannWindow>("hannWindow", {"dtype", "the size"});
}

}  // namespace ht::bindings
