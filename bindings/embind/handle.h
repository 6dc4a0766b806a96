#pragma once

#include <memory>
#include <optional>
#include <type_traits>

#include "tensor/pointer.h"
#include "tensor/quantized.h"
#include "tensor/tensor.h"

namespace ht::bindings {

// An object of one of the Embind classes. Making one takes Embind longer than a small operation takes, so
// JavaScript keeps empty ones, and hands one to a call for each tensor or pointer that it will give.
class Handle {
 public:
  virtual ~Handle() = default;

  // Drops the value, and with it the storage if this was its last holder.
  virtual void clear() = 0;

  // The same, unless the value has a retained reference to give up instead. Tells whether the value stays.
  virtual bool release() = 0;

  [[nodiscard]] virtual bool isCollectable() const = 0;
  [[nodiscard]] virtual Storage* storage() const = 0;
};

template <class T>
inline constexpr const char* kClassName = nullptr;
template <>
inline constexpr const char* kClassName<Tensor> = "Tensor";
template <>
inline constexpr const char* kClassName<QuantizedTensor> = "QuantizedTensor";
template <>
inline constexpr const char* kClassName<Pointer> = "Pointer";

template <class T>
concept HandleValue = (kClassName<T> != nullptr);

template <HandleValue T>
class HandleOf final : public Handle {
 public:
  std::optional<T> value;

  void clear() override { value.reset(); }

  bool release() override {
    if constexpr (std::is_same_v<T, Pointer>) {
      if (get().releaseRetained()) return true;
    }
    clear();
    return false;
  }

  [[nodiscard]] bool isCollectable() const override { return get().isCollectable(); }

  [[nodiscard]] Storage* storage() const override { return std::to_address(get().storage()); }

  // JavaScript passes an empty handle only for a result.
  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  [[nodiscard]] T& get() { return *value; }
  [[nodiscard]] const T& get() const { return *value; }
  // NOLINTEND(bugprone-unchecked-optional-access)
};

}  // namespace ht::bindings
