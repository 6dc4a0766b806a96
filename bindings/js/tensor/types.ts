import type { DType } from '../core/dtypes.js';
import type { Tensor } from './tensor.js';

/** A value, or arrays of it to any depth. */
export type Nested<T> = T | Nested<T>[];

/** One axis or several; `null` or nothing is all of them. A negative axis counts from the end. */
export type Axes = number | readonly number[] | null;

/** The best values and where they are, best first. */
export interface Ranked<D extends DType = DType> {
  /** The values, or the scores of a search. */
  values: Tensor<D>;
  /** Their positions. */
  indices: Tensor<'int32'>;
}
