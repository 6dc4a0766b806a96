#include "drivers/quantized_product.h"

#include <algorithm>

#include "base/parallel.h"
#include "drivers/block_rows.h"
#include "drivers/integer_product.h"
#include "drivers/product.h"

namespace ht {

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
  const size_t parts = isWorthSharing(cost) ? 2 * threadCount() : 1;
  const size_t width = divideUp(divideUp(columns, parts), kPackedColumns) * kPackedColumns;
  reserveWorkspaces();
  parallelFor(divideUp(columns, width), cost, [&](size_t chunk, size_t thread) {
    const size_t column = chunk * width;
    multiply(whole.part(0, column, product.rows, std::min(width, columns - column)), method, thread);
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
    const size_t parts = isWorthSharing(cost) ? 4 * threadCount() : 1;
    const size_t width =
        divideUp(divideUp(columns, parts), kernels::kIntegerPanelColumns) * kernels::kIntegerPanelColumns;
    parallelFor(divideUp(columns, width), cost, [&](size_t chunk, size_t /*thread*/) {
      const size_t first = chunk * width;
      integers.multiply(first, std::min(width, columns - first), batch.bias.at(0, first),
                        batch.out.at(0, first));
    });

    for (size_t row = 0; row < rows; ++row) {
      const size_t first = row;
      while (row < rows && integers.isExtreme(row)) ++row;
      if (row > first) multiplyDecoded(batch.part(first, row - first), DType::kFloat64);
    }
  });
}

}  // namespace ht
