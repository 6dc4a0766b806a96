import { checkInteger, checkOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { scope } from '../../lifetime/scope.js';
import type { DTypeOptions } from '../create.js';
import * as native from '../native.generated.js';
import type { Chosen, Total } from '../result-types.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import { copyAs } from '../transfer.js';

/** The option of `diag`. */
export interface DiagOptions {
  /** How far above the main diagonal it lies, or below if negative. The default is 0. */
  offset?: number;
}

/** Options of `diagonal` and `trace`. */
export interface DiagonalOptions extends DiagOptions {
  /** The axis of the rows. The default is 0, as in NumPy; a batch of matrices takes -2. */
  axis1?: number;
  /** The axis of the columns. The default is 1; a batch of matrices takes -1. */
  axis2?: number;
}

const DIAGONAL_OPTIONS = ['offset', 'axis1', 'axis2'];

function diagonalOf<D extends DType>(
  op: string,
  x: Tensor<D>,
  { offset = 0, axis1 = 0, axis2 = 1 }: DiagonalOptions,
): Tensor<D> {
  return native.diagonal(op, x, offset, axis1, axis2);
}

/** Diagonals and triangles of matrices. */
class DiagonalMethods {
  /** A view of a diagonal, which takes the place of two axes and comes last. Writing to it changes this tensor. */
  diagonal<D extends DType>(this: Tensor<D>, options?: DiagonalOptions): Tensor<D> {
    const op = 'diagonal';
    return diagonalOf(op, this, checkOptions(op, options, DIAGONAL_OPTIONS));
  }

  /** A matrix with this vector on its diagonal, and zeros elsewhere. Of a matrix, a copy of its diagonal. */
  diag<D extends DType>(this: Tensor<D>, options?: DiagOptions): Tensor<D> {
    const op = 'diag';
    const { offset = 0 } = checkOptions(op, options, ['offset']);
    nativeOf(op, this);
    return scope(() => {
      if (this.rank === 2) return copyAs(op, diagonalOf(op, this, { offset }), this.dtype);
      if (this.rank !== 1)
        throw new TensorError('SHAPE', `${op}: needs a vector or a matrix, got [${this.shape}]`);
      const side = this.size + Math.abs(checkInteger(op, 'offset', offset));
      const matrix = native.zeros<D>(op, this.dtype, [side, side]);
      native.assign(op, diagonalOf(op, matrix, { offset }), this);
      return matrix;
    });
  }

  /** The sum of a diagonal, in the dtype that `sum` gives. */
  trace<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    options?: DiagonalOptions & DTypeOptions<D>,
  ): Tensor<Chosen<D, Total<From>>> {
    const op = 'trace';
    const { dtype, ...place } = checkOptions(op, options, [...DIAGONAL_OPTIONS, 'dtype']);
    return scope(() => native.reduce(op, diagonalOf(op, this, place), 'sum', [-1], false, dtype, 0, false));
  }

  /** Zeros all above diagonal `k` of the last two axes. */
  tril<D extends DType>(this: Tensor<D>, k = 0): Tensor<D> {
    return native.triangle('tril', this, k, true);
  }

  /** Zeros all below diagonal `k` of the last two axes. */
  triu<D extends DType>(this: Tensor<D>, k = 0): Tensor<D> {
    return native.triangle('triu', this, k, false);
  }
}

addMethods(DiagonalMethods, { tril: 1, triu: 1 });
declare module '../tensor.js' {
  interface Tensor extends DiagonalMethods {}
}
