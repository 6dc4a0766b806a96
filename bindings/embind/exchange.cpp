#include "exchange.h"

#include <algorithm>
#include <utility>

namespace ht::bindings {

namespace {

Tensor* spares[256];
int spareCount = 0;

}  // namespace

Exchange exchange;
alignas(64) std::byte staging[kStagingBytes + 16];

int64_t integer(double whole) { return static_cast<int64_t>(std::clamp(whole, -0x1p53, 0x1p53)); }

Dims list(size_t slot) {
  const auto& source = exchange.lists[slot];
  Dims values(static_cast<size_t>(source.length), 0);
  std::transform(source.items, source.items + values.size(), values.begin(), integer);
  return values;
}

void returnList(const Dims& values) {
  exchange.lists[0].length = values.size();
  std::ranges::copy(values, exchange.lists[0].items);
}

AxisSet listedAxes(const Tensor& x, bool all) {
  return all ? allAxes(x.rank()) : resolveAxes(list(), x.shape());
}

Scalar scalar(size_t slot) {
  const auto& source = exchange.scalars[slot];
  return {.value = source.value,
          .bits = source.bits,
          .kind = static_cast<Scalar::Kind>(static_cast<int>(source.kind))};
}

Operand operand(const Tensor* tensor, size_t slot) {
  return tensor != nullptr ? Operand(*tensor) : Operand(scalar(slot));
}

Tensor* publish(Tensor&& tensor) {
  exchange.dtype = static_cast<int>(tensor.dtype());
  exchange.rank = tensor.rank();
  std::ranges::copy(tensor.shape(), exchange.shape);
  if (spareCount == 0) return new Tensor(std::move(tensor));
  exchange.spare = --spareCount;
  *spares[spareCount] = std::move(tensor);
  return nullptr;
}

int retire(Tensor& handle) {
  if (spareCount == std::ssize(spares)) return -1;
  spares[spareCount] = &handle;
  const Tensor dropped = std::move(handle);
  return spareCount++;
}

}  // namespace ht::bindings
