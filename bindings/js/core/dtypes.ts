import { describe } from './checks.js';
import { TensorError } from './errors.js';

/** The floats that are stored in 8 or 16 bits and computed in float32. */
export type NarrowDType = 'float16' | 'bfloat16' | 'float8_e4m3fn' | 'float8_e5m2';

/** The floating-point element types. */
export type FloatDType = NarrowDType | 'float32' | 'float64';

/** The integer element types. */
export type IntegerDType = 'int8' | 'int16' | 'int32' | 'int64' | 'uint8' | 'uint16' | 'uint32' | 'uint64';

/** The type of a tensor's elements. */
export type DType = FloatDType | IntegerDType | 'bool' | 'string';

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
 * In the order of src/tensor/dtype.h, whose positions are the codes that the core takes.
 * @internal
 */
export const DTYPES: readonly DType[] = [
  'float16',
  'bfloat16',
  'float32',
  'float64',
  'float8_e4m3fn',
  'float8_e5m2',
  'int8',
  'int16',
  'int32',
  'int64',
  'uint8',
  'uint16',
  'uint32',
  'uint64',
  'bool',
  'string',
];

/**
 * The core's number for a dtype, or -1 for none.
 * @internal
 */
export function codeOf(dtype: DType | undefined): number {
  return dtype === undefined ? -1 : DTYPES.indexOf(dtype);
}

const BYTE_SIZES = [2, 2, 4, 8, 1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 1, 8];

/**
 * A string element is an address and a length.
 * @internal
 */
export function byteSize(dtype: DType): number {
  return BYTE_SIZES[codeOf(dtype)];
}

/** @internal */
export function isFloat(dtype: DType): dtype is FloatDType {
  return dtype.includes('float');
}

/** @internal */
export function isNarrow(dtype: DType): dtype is NarrowDType {
  return isFloat(dtype) && byteSize(dtype) < 4;
}

/** @internal */
export function checkDType(op: string, value: unknown): DType {
  if (DTYPES.includes(value as DType)) return value as DType;
  throw new TensorError('DTYPE', `${op}: ${describe(value)} is not a dtype; they are ${DTYPES.join(', ')}`);
}

/** @internal */
export function optionalDType(op: string, value: unknown): DType | undefined {
  return value === undefined ? undefined : checkDType(op, value);
}
