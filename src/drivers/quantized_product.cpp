#include "drivers/quantized_product.h"

#include <algorithm>

#include "base/parallel.h"
#include "drivers/block_rows.h"
#include "drivers/integer_product.h"
#include "drivers/product.h"

namespace ht {
namespace {

// Runs body(first, count, thread) for parts of the columns, each of which begins at a multiple of `multiple`.
void shareColumns(size_t columns, size_t multiple, size_t partsPerThread, double cost,
                  FunctionRef<void(size_t, size_t, size_t)> body) {
  const size_t parts = isWorthSharing(cost) ? partsPerThread * threadCount() : 1;
  const size_t width = roundUp(divideUp(columns, parts), multiple);
  parallelFor(divideUp(columns, width), cost, [&](size_t chunk, size_t thread) {
    body(chunk * width, std::min(width, columns - (chunk * width)), thread);
  });
}

}  // namespace

void multiplyDecoded(const QuantizedProduct& product, DType compute) {
  // Roughly, to decode a weight and to multiply by one.
  constexpr double kDecodeNanoseconds = 0.3;
  constexpr double kMultiplyNanoseconds = 0.05;
  const MatrixRows left(product.x);
  const BlockRows right(product.weight);
  const size_t columns = product.weight.rowCount();
  const Product whole{left,    right,        product.out, product.bias,
                      compute, product.rows, columns,     product.weight.rowLength()};
  const Method method = methodFor(whole);
  const double cost = (kDecodeNanoseconds + (kMultiplyNanoseconds * product.rows)) * product.weight.size();
  reserveWorkspaces();
  shareColumns(columns, kPackedColumns, 2, cost, [&](size_t first, size_t count, size_t thread) {
    multiply(whole.part(0, first, product.rows, count), method, thread);
  });
}

void multiplyRounded(const QuantizedProduct& product) {
  // Roughly, to read a weight, and to multiply by one.
  constexpr double kNanoseconds = 0.02;
  const size_t columns = product.weight.rowCount();
  IntegerProduct integers(product.weight, product.rows);
  forEachPiece(product.rows, integers.batchRows(), [&](size_t firstRow, size_t rows) {
    const QuantizedProduct batch = product.part(firstRow, rows);
    integers.round(batch.x, rows);
    const double cost = kNanoseconds * (1 + rows) * product.weight.size();
    shareColumns(columns, kernels::kRowStreams * kernels::kWovenRows, 4, cost,
                 [&](size_t first, size_t count, size_t /*thread*/) {
                   integers.multiply(first, count, batch.bias.at(0, first), batch.out.at(0, first));
                 });

    for (size_t row = 0; row < rows; ++row) {
      const size_t first = row;
      while (row < rows && integers.isExtreme(row)) ++row;
      if (row > first) multiplyDecoded(batch.part(first, row - first), DType::kFloat64);
    }
  });
}

}  // namespace ht
