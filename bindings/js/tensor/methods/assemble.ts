import { checkChoice, checkIntegers, checkList, refuse, splitOptions } from '../../core/checks.js';
import type { DType, Scalar } from '../../core/dtypes.js';
import { scope } from '../../lifetime/scope.js';
import { fromValues, withIndices } from '../from-values.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';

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

/** New tensors made of this one's elements. */
class AssembleMethods {
  /** The slices at integer `indices` along an axis, whose place the indices' shape takes. Negatives count from the end. */
  take<D extends DType>(this: Tensor<D>, indices: Tensor | readonly number[], axis: number): Tensor<D> {
    const op = 'take';
    return withIndices(op, indices, (tensor) => native.take<D>(op, this, tensor, axis));
  }

  /** One element for each of the `indices`, which have this tensor's rank, as `argSort` and `topK` give them. */
  takeAlongAxis<D extends DType>(this: Tensor<D>, indices: Tensor, axis: number): Tensor<D> {
    return native.takeAlongAxis('takeAlongAxis', this, indices, axis);
  }

  /** The coordinates of the elements that are not 0, as `[count, rank]`. */
  nonzero(this: Tensor): Tensor<'int32'> {
    return native.nonzero('nonzero', this);
  }

  /** Repeats the whole tensor along each axis. One number repeats it along the last. */
  tile<D extends DType>(this: Tensor<D>, repeats: number | readonly number[]): Tensor<D> {
    return native.tile('tile', this, typeof repeats === 'number' ? [repeats] : repeats);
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

  /** Zeros all above diagonal `k` of the last two axes. */
  tril<D extends DType>(this: Tensor<D>, k = 0): Tensor<D> {
    return native.triangle('tril', this, k, true);
  }

  /** Zeros all below diagonal `k` of the last two axes. */
  triu<D extends DType>(this: Tensor<D>, k = 0): Tensor<D> {
    return native.triangle('triu', this, k, false);
  }
}

addMethods(AssembleMethods, { tril: 1, triu: 1 });
declare module '../tensor.js' {
  interface Tensor extends AssembleMethods {}
}
