#include "tensor/tensor.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/sizes.h"
#include "tensor/snapshot.h"

namespace ht {
namespace {

struct Extent {
  int64_t begin;
  int64_t end;
};

Extent extentInStorage(const Tensor& tensor) {
  const auto bytes = static_cast<int64_t>(byteSize(tensor.dtype()));
  const auto first = static_cast<int64_t>(reinterpret_cast<uintptr_t>(tensor.data()));
  Extent extent{.begin = first, .end = first + bytes};
  for (size_t axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t reach = (tensor.shape()[axis] - 1) * tensor.strides()[axis] * bytes;
    (reach < 0 ? extent.begin : extent.end) += reach;
  }
  return extent;
}

}  // namespace

Tensor::Tensor(DType dtype, Dims shape, Storage::Kind kind, int64_t extraBytes)
    : dtype_(dtype), shape_(std::move(shape)) {
  const int64_t count = checkShape(shape_);
  const auto bytes = checkedProduct(count, static_cast<int64_t>(byteSize(dtype)));
  storage_ = std::make_shared<Storage>(bytes ? *bytes + extraBytes : INT64_MAX, kind);
  data_ = storage_->data();
  size_ = count;
  strides_ = rowMajorStrides(shape_);
}

Tensor::Tensor(std::shared_ptr<Storage> storage, std::byte* data, DType dtype, Dims shape)
    : storage_(std::move(storage)),
      data_(data),
      size_(checkShape(shape)),
      dtype_(dtype),
      shape_(std::move(shape)) {
  strides_ = rowMajorStrides(shape_);
}

Tensor::Tensor(const Tensor& source, Dims&& shape, Dims&& strides, size_t size)
    : storage_(source.storage_),
      data_(source.data_),
      size_(size),
      dtype_(source.dtype_),
      readOnly_(source.readOnly_),
      shape_(std::move(shape)),
      strides_(std::move(strides)) {}

// Out of line, since every operation would otherwise carry its own copies of them.
Tensor::Tensor(const Tensor& other) = default;
Tensor::Tensor(Tensor&& other) noexcept = default;
Tensor& Tensor::operator=(const Tensor& other) = default;
Tensor& Tensor::operator=(Tensor&& other) noexcept = default;
Tensor::~Tensor() = default;

Tensor Tensor::view(Dims shape, Dims strides, int64_t offset) const {
  const int64_t count = checkShape(shape);
  if (count > kMaxElements) fail(ErrorCode::kShape, {"shape ", shape, " has more than 2^32 - 1 elements"});
  Tensor view(*this, std::move(shape), std::move(strides), count);
  if (count > 0) view.data_ = offsetBy(data_, static_cast<size_t>(offset) * byteSize(dtype_));
  return view;
}

Tensor Tensor::viewAs(DType dtype) const {
  Tensor view = *this;
  view.dtype_ = dtype;
  return view;
}

Tensor Tensor::readOnly() const {
  Tensor view = *this;
  view.readOnly_ = true;
  return view;
}

Tensor Tensor::unshared() const {
  const auto [begin, end] = extentInStorage(*this);
  const size_t lead = reinterpret_cast<uintptr_t>(data_) - static_cast<size_t>(begin);
  Tensor copy = *this;
  copy.storage_ = std::make_shared<Storage>(end - begin, Storage::Kind::kData);
  std::memcpy(copy.storage_->data(), offsetBy(data_, -lead), copy.storage_->bytes());
  copy.data_ = offsetBy(copy.storage_->data(), lead);
  return copy;
}

bool Tensor::isContiguous() const {
  if (empty()) return true;
  int64_t expected = 1;
  for (size_t axis = rank(); axis-- > 0;) {
    if (shape_[axis] != 1 && strides_[axis] != expected) return false;
    expected *= shape_[axis];
  }
  return true;
}

bool Tensor::mayOverlap(const Tensor& other) const {
  if (storage_ != other.storage_ || empty() || other.empty()) return false;
  const Extent mine = extentInStorage(*this);
  const Extent theirs = extentInStorage(other);
  return mine.begin < theirs.end && theirs.begin < mine.end;
}

void Tensor::requireNumeric() const {
  if (dtype_ == DType::kString) fail(ErrorCode::kDType, {"needs numbers, got a string tensor ", shape_});
}

void Tensor::requireWritable() const {
  if (dtype_ == DType::kString) fail(ErrorCode::kDType, {"a string tensor cannot be written"});
  if (readOnly_) fail(ErrorCode::kArgument, {"the broadcast view ", shape_, " is read-only; clone() it"});
  Snapshot::prepareWrite(*this);
}

void Tensor::requireContiguous() const {
  if (isContiguous()) return;
  fail(ErrorCode::kShape,
       {shape_, " with strides ", strides_, " is not contiguous; call contiguous() first"});
}

}  // namespace ht
