// A tensor's layout, and new handles on its storage.

#include "tensor/views.h"

#include "axes.h"
#include "ops/convert.h"
#include "registry.h"

namespace ht::bindings {

template <>
constexpr std::tuple kFields<Index>{Field{"kind", &Index::kind}, Field{"start", &Index::start},
                                    Field{"stop", &Index::stop}, Field{"step", &Index::step}};

void bindViews() {
  method("narrow", {"the axis", "start", "length"},
         [](const Tensor& x, int64_t axis, int64_t start, int64_t length) {
           return checkedNarrow(x, axisOf(x, axis), start, length);
         });
  method("unfold", {"the axis", "the size", "the step"},
         [](const Tensor& x, int64_t axis, int64_t size, int64_t step) {
           return unfold(x, axisOf(x, axis), size, step);
         });
  method("isContiguous", {}, [](const Tensor& x) { return x.isContiguous(); });
  method("strides", {}, [](const Tensor& x) { return x.strides(); });
  method<axisOf>("resolveAxis", {"the axis"});
  method<textBytes>("textBytes");

  method<contiguous>("contiguous");
  method<bitcast>("bitcast", {"dtype"});
  method<select>("select", {"the coordinates"});
  method<slice>("slice", {"the indices"});
  method<reshape>("reshape", {"a shape"});
  method<flatten>("flatten", {"start", "end"});
  method("transpose", {"the axes"}, [](const Tensor& x, const std::optional<Dims>& axes) {
    return axes ? permute(x, *axes) : reverseAxes(x);
  });
  method<diagonal>("diagonal", {"offset", "axis1", "axis2"});
  method<swapAxes>("swapAxes", {"an axis", "an axis"});
  method("squeeze", {"the axes"}, [](const Tensor& x, const std::optional<Dims>& axes) {
    return squeeze(x, axes ? axesOf(x, axes) : axesOfSizeOne(x));
  });
  method<expandDims>("expandDims", {"the axis"});
  method("broadcastTo", {"a shape"},
         [](const Tensor& x, const Dims& shape) { return broadcastTo(x, shape).readOnly(); });
  method("flip", {"the axes"},
         [](const Tensor& x, const std::optional<Dims>& axes) { return flip(x, axesOf(x, axes)); });
}

}  // namespace ht::bindings
