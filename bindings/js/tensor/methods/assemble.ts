import {
  checkChoice,
  checkCount,
  checkInteger,
  checkIntegers,
  checkList,
  refuse,
  splitOptions,
} from '../../core/checks.js';
import type { DType, Scalar } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { scope } from '../../lifetime/scope.js';
import { asIndices, asMask, borrowing } from '../array-arguments.js';
import { fromValues } from '../from-values.js';
import { listAxes } from '../indexing.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import { copyAs } from '../transfer.js';
import type { Axes, TensorLike } from '../types.js';

/** Options of `pad`. */
export interface PadOptions {
  /** Where the new values come from. Padded by two, `abc` gives `cbabcba` for `'reflect'`, `aaabccc` for `'edge'` and `bcabcab` for `'wrap'`. */
  mode?: 'constant' | 'reflect' | 'edge' | 'wrap';
}

const PAD_MODES = ['constant', 'reflect', 'edge', 'wrap'];

function widthPairs(op: string, widths: unknown): number[][] {
  if (typeof widths === 'number') return widthPairs(op, [widths, widths]);
  const isOnePair = Array.isArray(widths) && typeof widths[0] === 'number';
  return checkList(op, 'the widths', isOnePair ? [widths] : widths, (item) => {
    const pair = checkIntegers(op, 'the widths of an axis', item);
    return pair.length === 2 ? pair : refuse(op, 'the widths of an axis', '[before, after]', pair);
  });
}

/** Each of `length` positions, as often as its count says. */
function repeatedPositions(op: string, counts: Tensor, length: number): Tensor {
  nativeOf(op, counts, 'the counts');
  if (!counts.dtype.includes('int'))
    throw new TensorError(
      'DTYPE',
      `${op}: the counts must be integers, got ${counts.dtype} [${counts.shape}]`,
    );
  if (counts.less(0).any().item()) throw new TensorError('ARGUMENT', `${op}: the counts must be 0 or more`);
  const ends = native.broadcastTo(op, counts, [length]).cumsum({ dtype: 'float64' });
  const places = native.arange(op, 'float64', 0, length && ends.getFloat(-1), 1);
  return native.searchSorted(op, ends, places, true);
}

/** New tensors made of this one's elements. */
class AssembleMethods {
  /** The slices at integer `indices` along an axis, whose place the indices' shape takes. Negatives count from the end. */
  take<D extends DType>(this: Tensor<D>, indices: TensorLike, axis: number): Tensor<D> {
    const op = 'take';
    return borrowing([indices], () => native.take<D>(op, this, asIndices(op, indices), axis));
  }

  /** One element for each of the `indices`, which have this tensor's rank, as `argSort` and `topK` give them. */
  takeAlongAxis<D extends DType>(this: Tensor<D>, indices: TensorLike, axis: number): Tensor<D> {
    const op = 'takeAlongAxis';
    return borrowing([indices], () => native.takeAlongAxis<D>(op, this, asIndices(op, indices), axis));
  }

  /** NumPy's `x[mask]`. The mask has the shape of some leading axes, which give way to one for its true entries. */
  select<D extends DType>(this: Tensor<D>, mask: TensorLike): Tensor<D> {
    const op = 'select';
    return borrowing([mask], () => native.selectWhere<D>(op, this, asMask(op, mask)));
  }

  /** The coordinates of the elements that are not 0, as `[count, rank]`. */
  nonzero(this: Tensor): Tensor<'int32'> {
    return native.nonzero('nonzero', this);
  }

  /** Repeats the whole tensor along each axis. One number repeats it along the last. */
  tile<D extends DType>(this: Tensor<D>, repeats: number | readonly number[]): Tensor<D> {
    return native.tile('tile', this, typeof repeats === 'number' ? [repeats] : repeats);
  }

  /** Repeats each slice along an axis, or each element of the flattened tensor. Each may have a count of its own. */
  repeat<D extends DType>(this: Tensor<D>, count: number | TensorLike, axis?: number | null): Tensor<D> {
    const op = 'repeat';
    return scope(() => {
      const x = axis === undefined || axis === null ? native.flatten<D>(op, this, 0, -1) : this;
      const along = native.resolveAxis(op, x, axis ?? 0);
      if (typeof count === 'object')
        return native.take<D>(op, x, repeatedPositions(op, asIndices(op, count), x.shape[along]), along);
      const repeated = x.shape.toSpliced(along + 1, 0, checkCount(op, 'the count', count));
      const copies = native.broadcastTo(op, native.expandDims(op, x, along + 1), repeated);
      return copyAs(op, copies, x.dtype).reshape(x.shape.with(along, x.shape[along] * count));
    });
  }

  /** Moves the elements along axes, or along the flattened tensor. Those that pass the end come in at the start. */
  roll<D extends DType>(this: Tensor<D>, shift: number | readonly number[], axis?: Axes): Tensor<D> {
    const op = 'roll';
    const shifts = Array.isArray(shift)
      ? checkIntegers(op, 'the shifts', shift)
      : [checkInteger(op, 'the shift', shift)];
    const listed = listAxes(op, axis);
    const axes = listed ? checkIntegers(op, 'the axes', listed) : [0];
    const count = axes.length === 1 ? shifts.length : axes.length;
    if (shifts.length !== 1 && shifts.length !== count)
      refuse(op, 'the shifts', 'one, or one for each axis', shifts);
    return scope(() => {
      let x = listed ? this : native.flatten<D>(op, this, 0, -1);
      for (let i = 0; i < count; i++) {
        const along = native.resolveAxis(op, x, axes[i] ?? axes[0]);
        const length = x.shape[along];
        const moved = length && (((shifts[i] ?? shifts[0]) % length) + length) % length;
        x = native.concat(op, x.split([length - moved, moved], along).reverse(), along);
      }
      return (count > 0 ? x : copyAs(op, x, this.dtype)).reshape(this.shape);
    });
  }

  /**
   * Surrounds the tensor with a value, 0 by default, or with its own values. `widths` has a `[before, after]` for each
   * axis; one such pair, or one number, serves for all.
   */
  pad<D extends DType>(
    this: Tensor<D>,
    widths: number | readonly number[] | readonly (readonly number[])[],
    value?: Scalar | string | PadOptions,
    options?: PadOptions,
  ): Tensor<D> {
    const op = 'pad';
    const pairs = widthPairs(op, widths);
    const [[constant], { mode = 'constant' }] = splitOptions(op, [value], options, ['mode']);
    checkChoice(op, 'mode', mode, PAD_MODES);
    if (typeof constant === 'object') refuse(op, 'the value', 'a scalar', constant);
    nativeOf(op, this);
    const allWidths = (pairs.length === 1 ? this.shape.map(() => pairs[0]) : pairs).flat();
    if (mode !== 'constant') {
      if (constant !== undefined) refuse(op, 'the value', `left out with the mode '${mode}'`, constant);
      return native.padFromEdges(op, this, allWidths, mode);
    }
    return scope(() => {
      const filler = fromValues(op, constant ?? (this.dtype === 'string' ? '' : 0), [], this.dtype);
      return native.pad(op, this, allWidths, filler);
    });
  }
}

addMethods(AssembleMethods);
declare module '../tensor.js' {
  interface Tensor extends AssembleMethods {}
}
