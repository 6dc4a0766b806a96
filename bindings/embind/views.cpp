// A tensor's layout and storage, and new handles on them.

#include "tensor/views.h"

#include <vector>

#include "bindings.h"
#include "ops/convert.h"

namespace ht::bindings {
namespace {

// Four numbers stand for each index, in the order of its fields.
std::vector<Index> listedIndices() {
  const Dims numbers = list();
  std::vector<Index> indices(numbers.size() / 4);
  for (size_t i = 0; i < indices.size(); ++i) {
    const int64_t* fields = numbers.begin() + (4 * i);
    indices[i] = {static_cast<Index::Kind>(fields[0]), fields[1], fields[2], fields[3]};
  }
  return indices;
}

}  // namespace

void bindViews(const TensorClass& tensor) {
  method(tensor, "isContiguous", [](const Tensor& x) { return x.isContiguous(); });
  method(tensor, "listStrides", [](const Tensor& x) { returnList(x.strides()); });
  method(tensor, "resolveAxis",
         [](const Tensor& x, double axis) -> double { return resolveAxis(integer(axis), x.shape()); });
  method(tensor, "textBytes", [](const Tensor& x) { return static_cast<double>(textBytes(x)); });

  method(tensor, "retire", [](Tensor& x) { return retire(x); });
  method(tensor, "isCollectable", [](const Tensor& x) { return isCollectable(x.storage()); });
  method(tensor, "awaitsSite", [](const Tensor& x) { return x.storage()->awaitsSite(); });
  method(tensor, "setSite", [](const Tensor& x, int site) { x.storage()->setSite(site); });

  method(tensor, "alias", [](const Tensor& x) { return x; });
  method(tensor, "contiguous", [](const Tensor& x) { return contiguous(x); });
  method(tensor, "bitcast", [](const Tensor& x, int dtype) { return bitcast(x, dtypeOf(dtype)); });
  method(tensor, "select", [](const Tensor& x) { return select(x, list()); });
  method(tensor, "slice", [](const Tensor& x) { return slice(x, listedIndices()); });
  method(tensor, "reshape", [](const Tensor& x) { return reshape(x, list()); });
  method(tensor, "transpose",
         [](const Tensor& x, bool all) { return all ? reverseAxes(x) : permute(x, list()); });
  method(tensor, "swapAxes",
         [](const Tensor& x, double a, double b) { return swapAxes(x, integer(a), integer(b)); });
  method(tensor, "squeeze",
         [](const Tensor& x, bool all) { return squeeze(x, all ? axesOfSizeOne(x) : listedAxes(x, false)); });
  method(tensor, "expandDims", [](const Tensor& x, double axis) { return expandDims(x, integer(axis)); });
  method(tensor, "broadcastTo", [](const Tensor& x) { return broadcastTo(x, list()).readOnly(); });
  method(tensor, "flip", [](const Tensor& x, bool all) { return flip(x, listedAxes(x, all)); });
}

}  // namespace ht::bindings
