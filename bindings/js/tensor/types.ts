// The dtypes of results, as far as TypeScript can know them.
import type { DType, FloatDType, Scalar } from '../core/dtypes.js';
import type { Tensor } from './tensor.js';

/** A value, or arrays of it to any depth. */
export type Nested<T> = T | Nested<T>[];

/** One axis or several; `null` or nothing is all of them. A negative axis counts from the end. */
export type Axes = number | readonly number[] | null;

/** The dtype of a real function's result: integers, bool and float8 give float32. */
export type Real<D extends DType> = DType extends D
  ? DType
  : D extends 'float16' | 'bfloat16' | 'float64'
    ? D
    : 'float32';

/** The dtype of a neural operation's result: floats stay, and the rest give float32. */
export type Floating<D extends DType> = DType extends D ? DType : D extends FloatDType ? D : 'float32';

/** The dtype of arithmetic, where it is plain: a float of 16 bits or more, with a scalar or with its own dtype. */
export type Promoted<D extends DType, Other> = [D] extends ['float16' | 'bfloat16' | 'float32' | 'float64']
  ? [Other] extends [Scalar | Tensor<D>]
    ? D
    : DType
  : DType;

/** The best values and where they are, best first. */
export interface Ranked<D extends DType = DType> {
  /** The values, or the scores of a search. */
  values: Tensor<D>;
  /** Their positions. */
  indices: Tensor<'int32'>;
}
