import { limitArguments } from '../core/arity.js';
import { checkFinite, checkOptions } from '../core/checks.js';
import type { DType } from '../core/dtypes.js';
import { core } from '../core/module.js';
import { scope } from '../lifetime/scope.js';
import { beside } from './array-arguments.js';
import * as native from './native.generated.js';
import type { Solved } from './result-types.js';
import { several } from './results.js';
import { type Tensor, isTensor, nativeOf } from './tensor.js';
import type { Several, TensorLike } from './types.js';

/** The option of `lstsq` and `pinv`. */
export interface CutoffOptions {
  /**
   * Singular values up to this times the largest count as 0. The defaults are NumPy's: 2^-52 times the longer side for
   * `lstsq`, and 1e-15 for `pinv`. Columns that are dependent but for `float32`'s rounding need about 1e-6.
   */
  rcond?: number;
}

/**
 * Linear algebra on the last two axes; leading ones are batches, and broadcast. It computes in `float64`. Results are
 * `float64` if an operand is, and else `float32`.
 */
export interface Linalg {
  /** The x of `a · x = b`. A `b` of one axis is a vector. A singular `a` is an `ARGUMENT` error. */
  solve<A extends TensorLike, B extends TensorLike>(a: A, b: B): Tensor<Solved<A, B>>;
  /** The inverse. A singular matrix is an `ARGUMENT` error. */
  inv<A extends TensorLike>(a: A): Tensor<Solved<A>>;
  /** The determinant. */
  det<A extends TensorLike>(a: A): Tensor<Solved<A>>;
  /** The determinant as `sign * exp(logDet)`, which cannot overflow. A singular matrix gives 0 and -infinity. */
  slogdet<A extends TensorLike>(a: A): Several<Record<'sign' | 'logDet', Tensor<Solved<A>>>>;
  /** The lower triangle l of `l · lᵀ = a`. It reads the lower triangle of `a`, which must be positive definite. */
  cholesky<A extends TensorLike>(a: A): Tensor<Solved<A>>;
  /** `q · r = a`. With k the shorter side, `q` has k orthonormal columns and `r` is an upper triangle of k rows. */
  qr<A extends TensorLike>(a: A): Several<Record<'q' | 'r', Tensor<Solved<A>>>>;
  /** The rising eigenvalues of a symmetric matrix, and its eigenvectors as columns. It reads the lower triangle. */
  eigh<A extends TensorLike>(a: A): Several<Record<'values' | 'vectors', Tensor<Solved<A>>>>;
  /** `u · diag(s) · vh = a`, with one falling singular value for each position of the shorter side. */
  svd<A extends TensorLike>(a: A): Several<Record<'u' | 's' | 'vh', Tensor<Solved<A>>>>;
  /** The x that brings `a · x` nearest to `b`, and of several such the shortest. */
  lstsq<A extends TensorLike, B extends TensorLike>(
    a: A,
    b: B,
    options?: CutoffOptions,
  ): Tensor<Solved<A, B>>;
  /** The Moore-Penrose pseudo-inverse. */
  pinv<A extends TensorLike>(a: A, options?: CutoffOptions): Tensor<Solved<A>>;
}

/** Plain numbers are `float32`, unless they stand beside `float64`. */
function operand(op: string, value: TensorLike, other?: TensorLike): Tensor {
  core(op);
  const tensor = beside(op, isTensor(other) && other.dtype === 'float64' ? other : undefined, value);
  nativeOf(op, tensor);
  return tensor;
}

function factorize<Name extends string, D extends DType>(
  op: string,
  kind: (typeof native.FACTORIZATIONS)[number],
  a: TensorLike,
  ...names: Name[]
): Several<Record<Name, Tensor<D>>> {
  return scope(() => {
    const factors = Object.values(native.factorize(op, operand(op, a), kind));
    return several(Object.fromEntries(names.map((name, i) => [name, factors[i]])) as Record<Name, Tensor<D>>);
  });
}

function cutoffOf(op: string, options: CutoffOptions | undefined): number | undefined {
  const { rcond } = checkOptions(op, options, ['rcond']);
  return rcond === undefined ? rcond : checkFinite(op, 'rcond', rcond, 0);
}

/** Solving, inverting and factorising matrices. */
export const linalg: Linalg = {
  solve: (a, b) => scope(() => native.solve('solve', operand('solve', a, b), operand('solve', b, a))),
  inv: (a) => scope(() => native.solve('inv', operand('inv', a), null)),
  det: (a) => scope(() => native.factorize('det', operand('det', a), 'det').third) as never,
  slogdet: (a) => factorize('slogdet', 'det', a, 'sign', 'logDet'),
  cholesky: (a) =>
    scope(() => native.factorize('cholesky', operand('cholesky', a), 'cholesky').first) as never,
  qr: (a) => factorize('qr', 'qr', a, 'q', 'r'),
  eigh: (a) => factorize('eigh', 'eigh', a, 'values', 'vectors'),
  svd: (a) => factorize('svd', 'svd', a, 'u', 's', 'vh'),
  lstsq(a, b, options) {
    const op = 'lstsq';
    return scope(() => native.leastSquares(op, operand(op, a, b), operand(op, b, a), cutoffOf(op, options)));
  },
  pinv: (a, options) =>
    scope(() => native.leastSquares('pinv', operand('pinv', a), null, cutoffOf('pinv', options))),
};

limitArguments(linalg);
