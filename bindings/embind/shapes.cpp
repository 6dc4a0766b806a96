// Shape rules, on the lists in the exchange.

#include "bindings.h"

namespace ht::bindings {

void bindShapes() {
  function("checkShape", [] { return static_cast<double>(checkShape(list())); });
  function("checkPartialShape", [] { return static_cast<double>(checkPartialShape(list())); });
  function("areCompatible", [] { return areCompatible(list(0), list(1)); });
  function("mergeShapes", [] { returnList(mergeShapes(list(0), list(1))); });
  function("spliceShape", [](double begin, double end) {
    returnList(spliceShape(list(0), integer(begin), integer(end), list(1)));
  });
  function("removeSizes",
           [](double begin, double end) { returnList(removeSizes(list(), integer(begin), integer(end))); });
}

}  // namespace ht::bindings
