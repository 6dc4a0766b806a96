#include "drivers/quantized_product.h"

#include <algorithm>

#include "base/parallel.h"
#include "drivers/block_rows.h"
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

}  // namespace ht
