#include "ops/scan.h"

#include <cmath>

#include "drivers/lines.h"
#include "kernels/scan.h"
#include "ops/reduce.h"

namespace ht {
namespace {

// Lines that are scanned side by side.
constexpr size_t kWidest = 128;

// Lines along memory go one at a time from this length on.
constexpr int64_t kLongLine = 32;

struct Scanner {
  const kernels::PerCompute<kernels::ScanKernel>& kernels;
  double identity;
};

constexpr Scanner kScanners[] = {{kernels::kRunningSum, 0},
                                 {kernels::kRunningProduct, 1},
                                 {kernels::kRunningLargest, -INFINITY},
                                 {kernels::kRunningSmallest, INFINITY}};

constexpr Scanner kCompensated{kernels::kCompensatedSum, 0};

void scanColumns(const Scanner& scanner, const Matrix& from, const Matrix& to, size_t length, size_t width) {
  const DType wide = widestType(to.dtype);
  Block block;
  uint64_t totals[kWidest];
  double errors[kWidest];
  convertRun(DType::kFloat64, &scanner.identity, wide, totals, 1);
  for (size_t i = 0; i < width; ++i) {
    totals[i] = totals[0];
    errors[i] = 0;
  }
  const Matrix staged = Matrix::dense(&block, wide, width);
  forEachPiece(length, kBlockSize / width, [&](size_t row, size_t rows) {
    copyMatrix(from.at(row, 0), staged, rows, width);
    forType(scanner.kernels, wide)(&block, rows, width, totals, errors);
    copyMatrix(staged, to.at(row, 0), rows, width);
  });
}

void sumFloats(const Matrix& from, const Matrix& to, size_t length) {
  Block block;
  double total = 0;
  forEachPiece(length, kBlockSize, [&](size_t start, size_t count) {
    kernels::runningSum(stageRow(from.at(0, start), count, DType::kFloat32, block.as<float>()),
                        reinterpret_cast<float*>(to.at(0, start).data), count, total);
  });
}

}  // namespace

Tensor scan(Scan kind, const Tensor& x, size_t axis, std::optional<DType> dtype) {
  x.requireNumeric();
  Tensor out(kind == Scan::kCumsum || kind == Scan::kCumprod ? totalType(x, dtype) : x.dtype(), x.shape());
  const int64_t length = x.shape()[axis];
  // Only a float64 result shows the roundings of a float64 sum.
  const Scanner& scanner = kind == Scan::kCumsum && out.dtype() == DType::kFloat64
                               ? kCompensated
                               : kScanners[static_cast<size_t>(kind)];
  const bool byLines = out.strides()[axis] == 1 && length >= kLongLine;
  const bool sumsFloats =
      byLines && kind == Scan::kCumsum && out.dtype() == DType::kFloat32 && holds(DType::kFloat32, x.dtype());
  forEachBundle(x, out, axis, byLines ? 1 : kWidest, sumsFloats ? 0.5 : 2,
                [&](const Matrix& from, const Matrix& to, size_t width) {
                  if (sumsFloats) return sumFloats(from.transposed(), to.transposed(), length);
                  scanColumns(scanner, from, to, length, width);
                });
  return out;
}

}  // namespace ht
