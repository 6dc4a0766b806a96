// Calls the rows of the tables in src/kernels/unary.cpp and binary.cpp by name.
import type { DType, Scalar } from '../core/dtypes.js';
import { scope } from '../lifetime/scope.js';
import { asOperand, comparedWith } from './array-arguments.js';
import { isRow } from './from-values.js';
import * as native from './native.generated.js';
import type { Tensor } from './tensor.js';
import type { TensorLike } from './types.js';

export type BinaryOp = (typeof native.BINARY_OPS)[number];

export function unary<D extends DType>(op: (typeof native.UNARY_OPS)[number], x: Tensor): Tensor<D> {
  return native.unary(op, x, op);
}

export function binary<D extends DType>(op: BinaryOp, a: Tensor, b: TensorLike | Scalar): Tensor<D> {
  return isRow(b)
    ? scope(() => native.binary<D>(op, a, op, asOperand(op, a, b)))
    : native.binary(op, a, op, b as Tensor | Scalar);
}

export function compare(op: BinaryOp, a: Tensor, b: TensorLike | Scalar): Tensor<'bool'> {
  return isRow(b) ? scope(() => binary<'bool'>(op, a, comparedWith(op, a, b))) : binary(op, a, b);
}
