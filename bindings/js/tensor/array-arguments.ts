// Arrays and typed arrays in the place of tensors. What is not an array passes through, for the call to check.
import { refuse } from '../core/checks.js';
import { MAX_RANK } from '../core/constants.generated.js';
import { type DType, type Scalar, isFloat } from '../core/dtypes.js';
import { scope } from '../lifetime/scope.js';
import { fromValues, isRow } from './from-values.js';
import { PlainNumbers, type Tensor, isTensor, nativeOf } from './tensor.js';
import type { ArrayValues } from './types.js';

type Converted<T> = Exclude<T, ArrayValues> | Tensor;

function converted<T>(op: string, value: T, typeOfNumbers: (numbers: Float64Array) => DType): Converted<T> {
  return (isRow(value) ? fromValues(op, value, undefined, undefined, typeOfNumbers) : value) as Converted<T>;
}

/** Runs a call that converts arguments with the functions below, and frees what they made. */
export function borrowing<T>(values: readonly unknown[], call: () => T): T {
  return values.some(isRow) ? scope(call) : call();
}

/** Plain numbers enter as one number would: at the precision that `other` is computed in, or as its integers. */
export function beside<T>(op: string, other: unknown, value: T): Converted<T> {
  return converted(op, value, (numbers) => {
    const dtype = isTensor(other) ? other.dtype : 'float32';
    if (dtype === 'float64') return dtype;
    if (isFloat(dtype) || dtype === 'string' || !numbers.every(Number.isInteger)) return 'float32';
    return dtype === 'bool' ? 'int32' : dtype;
  });
}

/** The same where nothing is to be rounded for the sake of integers, as in a comparison. */
export function comparedWith<T>(op: string, other: Tensor, value: T): Converted<T> {
  nativeOf(op, other);
  return isFloat(other.dtype) ? beside(op, other, value) : asFloat64(op, value);
}

export const asFloat64 = <T>(op: string, value: T): Converted<T> => converted(op, value, () => 'float64');

/** As `beside`, for an elementwise operation. */
export function asOperand(
  op: string,
  other: unknown,
  value: Tensor | Scalar | ArrayValues,
): Tensor | PlainNumbers | Scalar {
  const operand = beside(op, other, value);
  return arePlainNumbers(value) ? new PlainNumbers(operand as Tensor) : operand;
}

/** It goes no deeper than a shape may, since an array can hold itself. */
export function arePlainNumbers(value: unknown, depth = 0): boolean {
  if (!Array.isArray(value) || depth > MAX_RANK) return false;
  return value.length === 0 || typeof value[0] === 'number' || arePlainNumbers(value[0], depth + 1);
}

export function asIndices<T>(op: string, indices: T): Converted<T> {
  // Through float64, so that the core refuses a huge one as it does any that is out of range.
  const tensor = converted(op, indices, (numbers) =>
    numbers.every(Number.isInteger) ? 'float64' : refuse(op, 'the indices', 'integers', indices),
  );
  return arePlainNumbers(indices) ? (tensor as Tensor).to('int64') : tensor;
}

/** Numbers must be 0 and 1, so that a list of indices is not taken for a mask. */
export function asMask<T>(op: string, mask: T): Converted<T> {
  if (!isRow(mask)) return mask as Converted<T>;
  const given = fromValues(op, mask);
  const truths = given.dtype === 'string' ? undefined : given.to('bool');
  return truths?.equals(given) ? truths : refuse(op, 'the mask', 'booleans, or 0 and 1', mask);
}
