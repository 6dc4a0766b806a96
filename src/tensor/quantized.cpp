#include "tensor/quantized.h"

#include <cstdint>
#include <utility>

#include "base/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

namespace ht {
namespace {

size_t checkedSize(BlockFormat format, const Dims& shape) {
  const int64_t count = checkShape(shape);
  const int64_t values = facts(format).values;
  if (shape.empty() || shape.back() % values != 0) {
    fail(ErrorCode::kShape,
         {facts(format).name, " needs a last axis that is a multiple of ", values, ", got ", shape});
  }
  if (count > kMaxElements) {
    fail(ErrorCode::kOutOfMemory, {shape, " holds ", count, " values; the limit is ", kMaxElements});
  }
  return static_cast<size_t>(count);
}

}  // namespace

QuantizedTensor::QuantizedTensor(BlockFormat format, Dims shape)
    : format_(format),
      shape_(std::move(shape)),
      size_(checkedSize(format, shape_)),
      storage_(std::make_shared<Storage>(int64_t{facts(format).bytes} * blockCount(), Storage::Kind::kData)) {
}

}  // namespace ht
