#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/function_ref.h"
#include "drivers/matrix.h"

// The forward Fourier transform of complex lines of one length, in float32 or float64.
namespace ht {

// The threads that one transform may use: the pool, or only the thread that runs it.
struct Crew {
  bool isPool = false;

  [[nodiscard]] size_t size() const;

  // As parallelFor, with `thread` below size().
  void run(size_t chunks, double nanoseconds, FunctionRef<void(size_t chunk, size_t thread)> body) const;
};

// Roughly, for one line.
double transformNanoseconds(size_t length);

class Transform {
 public:
  // The method depends on the length and on whether there is only one line, never on the crew.
  static std::unique_ptr<Transform> plan(size_t length, bool isLone, DType dtype, Crew crew);

  virtual ~Transform() = default;

  // Transforms up to `batch` dense rows, in scratch of `scratchBytes`. `to` may be `from`.
  virtual void run(const Matrix& from, const Matrix& to, size_t lines, std::byte* scratch) const = 0;

  size_t batch = 1;
  int64_t scratchBytes = 0;
};

}  // namespace ht
