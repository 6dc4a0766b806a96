#include "tensor/dims.h"

#include <utility>

namespace ht {

Dims::Dims(size_t count, int64_t value) : size_(count) {
  if (count > kInline) spilled_ = std::make_unique<int64_t[]>(count);
  std::fill(begin(), end(), value);
}

// Element by element: for lists this short, a memory.copy costs more than the loop.
Dims::Dims(DimsView values) : size_(values.size()) {
  if (size_ > kInline) spilled_ = std::make_unique<int64_t[]>(size_);
  for (size_t i = 0; i < size_; ++i) (*this)[i] = values[i];
}

void Dims::insert(size_t position, int64_t value) {
  Dims longer(size_ + 1, value);
  for (size_t i = 0; i < size_; ++i) longer[i < position ? i : i + 1] = (*this)[i];
  *this = std::move(longer);
}

void Dims::erase(size_t position) {
  --size_;
  for (size_t i = position; i < size_; ++i) (*this)[i] = (*this)[i + 1];
}

}  // namespace ht
