// Shape rules.

#include "registry.h"

namespace ht::bindings {

void bindShapes() {
  function<checkShape>("checkShape", {"a shape"});
  function<checkPartialShape>("checkPartialShape", {"a shape"});
  function<areCompatible>("areCompatible", {"a shape", "the other shape"});
  function<mergeShapes>("mergeShapes", {"a shape", "the other shape"});
  function<spliceShape>("spliceShape", {"a shape", "begin", "end", "the new sizes"});
  function<removeSizes>("removeSizes", {"a shape", "begin", "end"});
}

}  // namespace ht::bindings
