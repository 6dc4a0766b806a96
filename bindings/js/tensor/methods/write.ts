import { type TypedArray, bytesOf, dtypeOfArray, refuseAmbiguousBits } from '../../core/arrays.js';
import { checkOptions, refuse } from '../../core/checks.js';
import { type Scalar, byteSize } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { isOverHeap } from '../../lifetime/lending.js';
import { scope } from '../../lifetime/scope.js';
import { asIndices, asMask, borrowing } from '../array-arguments.js';
import type { TensorValues } from '../create.js';
import { fromValues, isRow } from '../from-values.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods, isTensor, nativeOf } from '../tensor.js';
import { readElements, readInto, writeElements } from '../transfer.js';
import type { TensorLike } from '../types.js';

/** Options of `put`. */
export interface PutOptions {
  /** The axis that the indices count along. The default is 0. */
  axis?: number;
  /** Adds the values to what is there, one after another, so that an index that repeats gets them all. */
  accumulate?: boolean;
}

function assign(op: string, target: Tensor, source: unknown): void {
  nativeOf(op, target, 'the target');
  native.requireWritable(op, target);
  if (isTensor(source)) return native.assign(op, target, source);

  const from = dtypeOfArray(source);
  const bytes = from && bytesOf(source)!;
  const isFlat = from && bytes?.length === target.size * byteSize(from);
  if (isFlat && !isOverHeap(source)) {
    refuseAmbiguousBits(op, from, target.dtype, 'fromBytes()');
    return writeElements(op, target, 0, bytes, from);
  }
  // Through a copy, since the values may overlap the target or prove bad half-way.
  scope(() => assign(op, target, fromValues(op, source, isFlat ? target.shape : undefined, target.dtype)));
}

function copyToArray(op: string, source: Tensor, target: unknown): void {
  const to = dtypeOfArray(target) ?? refuse(op, 'the target', 'a tensor or a typed array', target);
  const bytes = bytesOf(target)!;
  nativeOf(op, source);
  refuseAmbiguousBits(op, to, source.dtype, 'toBytes()');
  const length = source.size * byteSize(to);
  if (bytes.length < length) {
    throw new TensorError(
      'SHAPE',
      `${op}: [${source.shape}] does not fit an array of ${bytes.length / byteSize(to)}`,
    );
  }
  if (isOverHeap(target)) bytes.set(readElements(op, source, 0, source.size, to));
  else readInto(op, source, 0, bytes.subarray(0, length), to);
}

function put(
  op: 'put' | 'putAlongAxis',
  target: Tensor,
  indices: TensorLike,
  values: Tensor | TensorValues,
  axis: number,
  accumulate: boolean,
): void {
  nativeOf(op, target);
  native.requireWritable(op, target);
  scope(() => {
    const source = isTensor(values) ? values : fromValues(op, values, undefined, target.dtype);
    native.put(op, target, asIndices(op, indices), source, axis, accumulate, op === 'putAlongAxis');
  });
}

function setOne(op: string, target: Tensor, value: Scalar, coordinates: readonly number[]): void {
  native.requireWritable(op, target);
  native.setAt(op, target, native.positionOf(op, target, coordinates), value);
}

/** Writing in place. Each returns the handle that it was called on. */
class WriteMethods {
  /**
   * Overwrites the elements, converting and broadcasting. It is right when the two overlap. A typed array with
   * one value for each element is taken as flat and row-major.
   */
  copyFrom<T extends Tensor>(this: T, source: Tensor | TensorValues): T {
    assign('copyFrom', this, source);
    return this;
  }

  /** Writes the elements to a tensor, as its `copyFrom` would, or flat to the front of a typed array. */
  copyTo<T extends Tensor>(this: T, target: Tensor | TypedArray): T {
    nativeOf('copyTo', this);
    if (isTensor(target)) assign('copyTo', target, this);
    else copyToArray('copyTo', this, target);
    return this;
  }

  /** Copies `source` into the view that `get(...coordinates)` gives. */
  set<T extends Tensor>(this: T, source: Tensor | TensorValues, ...coordinates: number[]): T {
    const op = 'set';
    const part = native.select(op, this, coordinates);
    try {
      assign(op, part, source);
    } catch (error) {
      if (!(error instanceof TensorError) || error.code !== 'SHAPE') throw error;
      throw new TensorError('SHAPE', `${error.message}, at [${coordinates}] of [${this.shape}]`);
    } finally {
      part.dispose();
    }
    nativeOf(op, this);
    return this;
  }

  /**
   * Overwrites the slices that `take(indices, axis)` reads. The values are converted, and broadcast to the shape that
   * it gives. If an index repeats, the last one wins.
   */
  put<T extends Tensor>(
    this: T,
    indices: TensorLike,
    values: Tensor | TensorValues,
    options?: PutOptions,
  ): T {
    const op = 'put';
    const { axis = 0, accumulate = false } = checkOptions(op, options, ['axis', 'accumulate']);
    put(op, this, indices, values, axis, accumulate);
    return this;
  }

  /** The same for the elements that `takeAlongAxis(indices, axis)` reads. */
  putAlongAxis<T extends Tensor>(
    this: T,
    indices: TensorLike,
    values: Tensor | TensorValues,
    axis: number,
    options?: Pick<PutOptions, 'accumulate'>,
  ): T {
    const op = 'putAlongAxis';
    const { accumulate = false } = checkOptions(op, options, ['accumulate']);
    put(op, this, indices, values, axis, accumulate);
    return this;
  }

  /** Sets the elements where the mask is true. The mask and the value broadcast to this tensor, as in `where`. */
  fillWhere<T extends Tensor>(this: T, mask: TensorLike, value: TensorLike | Scalar): T {
    const op = 'fillWhere';
    nativeOf(op, this);
    borrowing([mask, value], () =>
      native.fillWhere(
        op,
        this,
        asMask(op, mask),
        isRow(value) ? fromValues(op, value, undefined, this.dtype) : (value as Tensor | Scalar),
      ),
    );
    return this;
  }

  /** Sets every element. */
  fill<T extends Tensor>(this: T, value: Scalar): T {
    native.requireWritable('fill', this);
    native.fill('fill', this, value);
    return this;
  }

  /** Sets one element to a number, rounded once. A negative coordinate counts from the end. */
  setFloat<T extends Tensor>(this: T, value: number, ...coordinates: number[]): T {
    if (typeof value !== 'number') refuse('setFloat', 'the value', 'a number', value);
    setOne('setFloat', this, value, coordinates);
    return this;
  }

  /** Sets one element of any numeric dtype. */
  setObject<T extends Tensor>(this: T, value: Scalar, ...coordinates: number[]): T {
    setOne('setObject', this, value, coordinates);
    return this;
  }
}

addMethods(WriteMethods, { set: Infinity, setFloat: Infinity, setObject: Infinity });
declare module '../tensor.js' {
  interface Tensor extends WriteMethods {}
}
