import type { TypedArray } from '../core/arrays.js';
import type { DType, Scalar } from '../core/dtypes.js';
import type { Tensor } from './tensor.js';

/** A value, or arrays of it to any depth. */
export type Nested<T> = T | Nested<T>[];

/** A typed array, or arrays of them or of scalars to any depth. */
export type ArrayValues = TypedArray | readonly (Scalar | ArrayValues)[];

/** A tensor, or values that stand for one during a call. */
export type TensorLike = Tensor | ArrayValues;

/** A result of several tensors. `using` or `dispose()` frees them all. */
export type Several<Tensors> = Tensors & Disposable & { dispose(): void };

/** One axis or several; `null` or nothing is all of them. A negative axis counts from the end. */
export type Axes = number | readonly number[] | null;

/** The best values and where they are, best first. */
export interface Ranked<D extends DType = DType> {
  /** The values, or the scores of a search. */
  values: Tensor<D>;
  /** Their positions. */
  indices: Tensor<'int32'>;
}

/**
 * How `search` scores a row. `'l2'` is the distance, not squared. `'hamming'` counts the bits that differ, in rows and
 * queries of `uint8` such as `packBits` gives. For those two the smallest is best.
 */
export type Metric = 'dot' | 'cosine' | 'l2' | 'hamming';

/** Options of `search`. */
export interface SearchOptions {
  /** The default is `'dot'`. */
  metric?: Metric;
  /** `bool` of `[n]`, true for the rows to consider. One that keeps few saves time. */
  mask?: TensorLike | null;
}
