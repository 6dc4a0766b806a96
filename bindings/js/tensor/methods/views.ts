import { checkFunction, checkInteger, checkIntegers } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { type ShapeLike, readShape } from '../../core/partial-shape.js';
import { scope } from '../../lifetime/scope.js';
import { listAxes, parseIndex } from '../indexing.js';
import * as native from '../native.generated.js';
import { several } from '../results.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import type { Axes, Several } from '../types.js';

const MOST_PARTS = 2 ** 20;

/** A position, a Python slice such as `'1:-1'`, `'...'` for the axes not named, or `null` for a new axis. */
export type SliceIndex = number | string | null;

/** Views of a tensor at each coordinate of its leading axes, in row-major order. */
export interface ElementSequence<D extends DType = DType> extends Iterable<Tensor<D>> {
  /** Calls back with each view and its coordinates. Each view is a handle of its own, which the caller owns. */
  forEachIndexed(callback: (coordinates: number[], view: Tensor<D>) => void): void;
}

function* coordinatesOf(lengths: readonly number[]): Generator<number[]> {
  if (lengths.includes(0)) return;
  const next = lengths.map(() => 0);
  for (;;) {
    yield [...next];
    let axis = lengths.length - 1;
    while (axis >= 0 && ++next[axis] === lengths[axis]) next[axis--] = 0;
    if (axis < 0) return;
  }
}

function sequence<D extends DType>(op: string, tensor: Tensor<D>, axes: number): ElementSequence<D> {
  const lengths = tensor.shape.slice(0, axes);
  return {
    *[Symbol.iterator]() {
      for (const coordinates of coordinatesOf(lengths)) yield native.select(op, tensor, coordinates);
    },
    forEachIndexed(callback) {
      checkFunction('forEachIndexed', 'the callback', callback);
      for (const coordinates of coordinatesOf(lengths))
        callback(coordinates, native.select(op, tensor, coordinates));
    },
  };
}

function partLengths(countOrSizes: unknown, shape: readonly number[], axis: number): number[] {
  const op = 'split';
  const sizes = Array.isArray(countOrSizes) ? checkIntegers(op, 'the sizes', countOrSizes) : undefined;
  const count = sizes?.length ?? checkInteger(op, 'the count', countOrSizes);
  if (count < 1 || count > MOST_PARTS) {
    throw new TensorError('ARGUMENT', `${op}: [${shape}] can go into 1 to ${MOST_PARTS} parts, not ${count}`);
  }
  const lengths = sizes ?? Array<number>(count).fill(Math.floor(shape[axis] / count));
  if (lengths.some((length) => length < 0) || lengths.reduce((sum, length) => sum + length) !== shape[axis]) {
    const parts = sizes ? `parts of [${sizes}]` : `${count} equal parts`;
    throw new TensorError('SHAPE', `${op}: axis ${axis} of [${shape}] does not divide into ${parts}`);
  }
  return lengths;
}

/** New handles on the same storage. Writing to a view changes its parent, and a view outlives its parent. */
class ViewMethods {
  /** Fixes the leading axes. A negative coordinate counts from the end. */
  get<D extends DType>(this: Tensor<D>, ...coordinates: number[]): Tensor<D> {
    return native.select('get', this, coordinates);
  }

  /** NumPy's basic indexing: `x.slice(0, '1:-1', '...', null)` is `x[0, 1:-1, ..., None]`. */
  slice<D extends DType>(this: Tensor<D>, ...indices: SliceIndex[]): Tensor<D> {
    const op = 'slice';
    return native.slice(
      op,
      this,
      indices.map((index) => parseIndex(op, index)),
    );
  }

  /** `length` positions of an axis, which must all exist. A negative `start` counts from the end. */
  narrow<D extends DType>(this: Tensor<D>, axis: number, start: number, length: number): Tensor<D> {
    return native.narrow('narrow', this, axis, start, length);
  }

  /**
   * The windows of `size` positions of an axis, `step` apart. That axis then counts the windows, and a new last one
   * runs along each. If they overlap, the view is read-only.
   */
  unfold<D extends DType>(this: Tensor<D>, axis: number, size: number, step: number): Tensor<D> {
    return native.unfold('unfold', this, axis, size, step);
  }

  /** The same elements in another shape, of which one size may be -1. It copies only if it must. */
  reshape<D extends DType>(this: Tensor<D>, shape: ShapeLike): Tensor<D> {
    return native.reshape('reshape', this, readShape('reshape', shape));
  }

  /** Merges the axes from `start` to `end`, both included, into one; by default all. It copies only if it must. */
  flatten<D extends DType>(this: Tensor<D>, start = 0, end = -1): Tensor<D> {
    return native.flatten('flatten', this, start, end);
  }

  /** Puts the axes in the given order, or reverses them. */
  transpose<D extends DType>(this: Tensor<D>, axes?: readonly number[]): Tensor<D> {
    return native.transpose('transpose', this, axes);
  }

  /** Exchanges two axes. */
  swapAxes<D extends DType>(this: Tensor<D>, a: number, b: number): Tensor<D> {
    return native.swapAxes('swapAxes', this, a, b);
  }

  /** Drops the given axes, which must have size 1, or else all of that size. */
  squeeze<D extends DType>(this: Tensor<D>, axis?: Axes): Tensor<D> {
    return native.squeeze('squeeze', this, listAxes('squeeze', axis));
  }

  /** Inserts an axis of size 1. */
  expandDims<D extends DType>(this: Tensor<D>, axis: number): Tensor<D> {
    return native.expandDims('expandDims', this, axis);
  }

  /** Repeats the elements to fill a shape, with no copy. The view is read-only. */
  broadcastTo<D extends DType>(this: Tensor<D>, shape: ShapeLike): Tensor<D> {
    return native.broadcastTo('broadcastTo', this, readShape('broadcastTo', shape));
  }

  /** Reverses the given axes, or all of them. */
  flip<D extends DType>(this: Tensor<D>, axis?: Axes): Tensor<D> {
    return native.flip('flip', this, listAxes('flip', axis));
  }

  /** Cuts an axis into a number of equal parts, or into parts of the given sizes. */
  split<D extends DType>(
    this: Tensor<D>,
    countOrSizes: number | readonly number[],
    axis = 0,
  ): Several<Tensor<D>[]> {
    const op = 'split';
    const resolved = native.resolveAxis(op, this, axis);
    const before = Array<string>(resolved).fill(':');
    const lengths = partLengths(countOrSizes, this.shape, resolved);
    let end = 0;
    return scope(() => several(lengths.map((length) => this.slice(...before, `${end}:${(end += length)}`))));
  }

  /** Walks axes 0 to `axis`, yielding a view of the remaining axes at each coordinate. */
  elements<D extends DType>(this: Tensor<D>, axis: number): ElementSequence<D> {
    return sequence('elements', this, native.resolveAxis('elements', this, axis) + 1);
  }

  /** Walks all axes, yielding a view of rank 0 for each element. */
  scalars<D extends DType>(this: Tensor<D>): ElementSequence<D> {
    nativeOf('scalars', this);
    return sequence('scalars', this, this.rank);
  }
}

addMethods(ViewMethods, { get: Infinity, slice: Infinity, flatten: 2, split: 2 });
declare module '../tensor.js' {
  interface Tensor extends ViewMethods {}
}
