#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>

namespace ht {

using DimsView = std::span<const int64_t>;

// A list of sizes, strides or axes. Everyday ranks stay inline, so that a handle is one small allocation.
class Dims {
 public:
  Dims() = default;
  Dims(size_t count, int64_t value);
  explicit Dims(DimsView values);
  Dims(std::initializer_list<int64_t> values) : Dims(DimsView(values.begin(), values.size())) {}
  Dims(const Dims& other) : Dims(DimsView(other)) {}
  Dims(Dims&& other) noexcept = default;
  Dims& operator=(const Dims& other) { return *this = Dims(other); }
  Dims& operator=(Dims&& other) noexcept = default;
  ~Dims() = default;

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int64_t* begin() { return spilled_ ? spilled_.get() : inline_.data(); }
  [[nodiscard]] const int64_t* begin() const { return spilled_ ? spilled_.get() : inline_.data(); }
  [[nodiscard]] int64_t* end() { return begin() + size_; }
  [[nodiscard]] const int64_t* end() const { return begin() + size_; }
  int64_t& operator[](size_t i) { return begin()[i]; }
  int64_t operator[](size_t i) const { return begin()[i]; }
  [[nodiscard]] int64_t& back() { return end()[-1]; }
  [[nodiscard]] int64_t back() const { return end()[-1]; }
  bool operator==(const Dims& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  void insert(size_t position, int64_t value);
  void erase(size_t position);
  void append(int64_t value) { insert(size_, value); }

 private:
  static constexpr size_t kInline = 5;

  size_t size_ = 0;
  std::unique_ptr<int64_t[]> spilled_;
  std::array<int64_t, kInline> inline_;
};

}  // namespace ht
