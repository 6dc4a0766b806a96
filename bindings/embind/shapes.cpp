// Shape rules, on the lists in the exchange.

#include "bindings.h"

namespace ht::bindings {

void bindShapes() {
  function("checkShape", [] { return static_cast<double>(checkShape(list())); });
  function("checkPartialShape", [] { return static_cast<double>(checkPartialShape(list())); });
  function("areCompatible", [] { return areCompatible(list(0), list(1)); });
}

}  // namespace ht::bindings
