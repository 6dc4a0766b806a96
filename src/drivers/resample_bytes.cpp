#include <algorithm>

#include "base/parallel.h"
#include "drivers/loop_nest.h"
#include "drivers/matrix.h"
#include "drivers/resample.h"
#include "drivers/slots.h"

namespace ht {
namespace {

using kernels::kByteKernels;
using kernels::kTapsAtOnce;
using kernels::kWovenRows;

// The channels of an RGBA image share each read of its rows.
constexpr size_t kPlanesAtOnce = 4;

// Across first, as in PyTorch and Pillow, since the order shows in the rounding.
class ByteResampler {
 public:
  ByteResampler(const Tensor& out, const Tensor& x, const ResizeOptions& options)
      : from_(x),
        to_(out),
        image_(Matrix::of(x)),
        out_(out.data<uint8_t>()),
        planes_(x.shape(), {&x, &out}, 2),
        downTable_(from_.height, to_.height, options),
        acrossTable_(from_.width, to_.width, options),
        down_(downTable_.toFixedPoint(kWovenRows)),
        across_(acrossTable_.toFixedPoint(1)),
        lineStep_(roundUp(from_.width, kTapsAtOnce) + kTapsAtOnce),
        rowLength_(roundUp(to_.width, kernels::kWovenColumns)),
        ringRows_(down_.weightStep / kWovenRows) {}

  void run() const {
    const size_t planes = planes_.iterations();
    const double cost =
        0.2 * planes * ((from_.height * (from_.width + (4.0 * to_.width))) + (1.0 * to_.height * to_.width));
    const size_t groups = divideUp(planes, kPlanesAtOnce);
    // Each band filters again the rows that it shares with the last, so one thread takes one.
    const bool isShared = threadCount() > 1 && isWorthSharing(cost);
    const size_t height = divideUp(to_.height, isShared ? divideUp(2 * threadCount(), groups) : 1);
    const size_t bands = divideUp(to_.height, height);
    const int64_t ringBytes = int64_t{rowLength_} * ringRows_ * sizeof(uint32_t);
    const Slots slots(groups * bands, (int64_t{lineStep_} * kWovenRows * sizeof(int16_t)) +
                                          (std::min(kPlanesAtOnce, planes) * ringBytes));
    slots.run(groups * bands, cost, [&](size_t chunk, size_t slot) {
      const size_t firstPlane = chunk / bands * kPlanesAtOnce;
      Group group{.lines = slots.data<int16_t>(slot),
                  .planes = {},
                  .count = std::min(kPlanesAtOnce, planes - firstPlane)};
      for (size_t i = 0; i < group.count; ++i) {
        const Offsets offsets = planes_.offsets(firstPlane + i);
        auto* ring = reinterpret_cast<uint32_t*>(group.lines + (kWovenRows * lineStep_)) +
                     (i * rowLength_ * ringRows_);
        group.planes[i] = {image_.movedBy(offsets[0]), ring, out_ + offsets[1]};
      }
      const size_t firstRow = chunk % bands * height;
      runBand(group, firstRow, std::min(firstRow + height, to_.height));
    });
  }

 private:
  struct Group {
    int16_t* lines;
    struct {
      Matrix from;
      uint32_t* ring;
      uint8_t* to;
    } planes[kPlanesAtOnce];
    size_t count;
  };

  void runBand(const Group& group, size_t firstRow, size_t endRow) const {
    for (size_t row = firstRow, woven = 0; row < endRow; ++row) {
      const kernels::Taps taps = down_.taps[row];
      for (woven = std::max<size_t>(woven, taps.first / kWovenRows); woven * kWovenRows < taps.end(); ++woven)
        weave(group, woven);
      for (size_t i = 0; i < group.count; ++i) {
        const auto& plane = group.planes[i];
        kByteKernels.down({plane.ring, rowLength_, ringRows_}, down_, row, plane.to + (row * to_.width),
                          to_.width);
      }
    }
  }

  void weave(const Group& group, size_t woven) const {
    const size_t row = woven * kWovenRows;
    for (size_t i = 0; i < group.count; ++i) {
      const auto& plane = group.planes[i];
      kByteKernels.widen(plane.from.at(row, 0).grid(), from_.height - row, from_.width, group.lines,
                         lineStep_);
      kByteKernels.across(group.lines, lineStep_, across_, plane.ring + (woven % ringRows_ * rowLength_),
                          to_.width);
    }
  }

  Sides from_;
  Sides to_;
  Matrix image_;
  uint8_t* out_;
  LoopNest planes_;
  Filter downTable_;
  Filter acrossTable_;
  kernels::FixedFilter down_;
  kernels::FixedFilter across_;
  size_t lineStep_;
  size_t rowLength_;
  size_t ringRows_;
};

}  // namespace

void resampleBytes(const Tensor& out, const Tensor& x, const ResizeOptions& options) {
  ByteResampler(out, x, options).run();
}

}  // namespace ht
