import { describe } from './checks.js';
import { DTYPE_FACTS, type DType, type FloatDType, type NarrowDType } from './dtypes.generated.js';
import { TensorError } from './errors.js';

export type { DType, FloatDType, IntegerDType, NarrowDType } from './dtypes.generated.js';

/** A JavaScript value beside a tensor. It takes its dtype from that tensor. */
export type Scalar = number | bigint | boolean;

/** What an element of a dtype reads as. */
export type ElementOf<D extends DType> = D extends 'int64' | 'uint64'
  ? bigint
  : D extends 'bool'
    ? boolean
    : D extends 'string'
      ? string
      : number;

/**
 * In the order of their codes.
 * @internal
 */
export const DTYPES = Object.keys(DTYPE_FACTS) as readonly DType[];

/** @internal */
export function factsOf(dtype: DType) {
  return DTYPE_FACTS[dtype];
}

/**
 * A string element is an address and a length.
 * @internal
 */
export function byteSize(dtype: DType): number {
  return factsOf(dtype).bytes;
}

/** @internal */
export function isFloat(dtype: DType): dtype is FloatDType {
  return factsOf(dtype).kind === 'float';
}

/** @internal */
export function isNarrow(dtype: DType): dtype is NarrowDType {
  return factsOf(dtype).isNarrow;
}

/**
 * Whether the dtype has values that another one's significand is too short for.
 * @internal
 */
export function isMorePrecise(dtype: DType, other: DType): boolean {
  return factsOf(dtype).precision > factsOf(other).precision;
}

/**
 * The core's number for a dtype.
 * @internal
 */
export function codeOf(op: string, value: unknown): number {
  const code = DTYPES.indexOf(value as DType);
  if (code >= 0) return code;
  throw new TensorError('DTYPE', `${op}: ${describe(value)} is not a dtype; they are ${DTYPES.join(', ')}`);
}

/** @internal */
export function checkDType(op: string, value: unknown): DType {
  return DTYPES[codeOf(op, value)];
}

/** @internal */
export function optionalDType(op: string, value: unknown): DType | undefined {
  return value === undefined ? undefined : checkDType(op, value);
}
