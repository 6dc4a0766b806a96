// Calls the rows of the tables in src/kernels/unary.cpp and binary.cpp by name.
import type { DType, Scalar } from '../core/dtypes.js';
import * as native from './native.generated.js';
import type { Tensor } from './tensor.js';

export function unary<D extends DType>(op: (typeof native.UNARY_OPS)[number], x: Tensor): Tensor<D> {
  return native.unary(op, x, op);
}

export function binary<D extends DType>(
  op: (typeof native.BINARY_OPS)[number],
  a: Tensor,
  b: Tensor | Scalar,
): Tensor<D> {
  return native.binary(op, a, op, b);
}
