import { checkInteger, checkIntegers, checkList, refuse } from '../../core/checks.js';
import type { DType, Scalar } from '../../core/dtypes.js';
import { passList } from '../../core/exchange.js';
import { scope } from '../../lifetime/scope.js';
import { fromValues } from '../from-values.js';
import { type Tensor, adopt, nativeOf } from '../tensor.js';

function gather<D extends DType>(
  op: 'take' | 'takeAlongAxis',
  x: Tensor<D>,
  indices: Tensor,
  axis: number,
): Tensor<D> {
  return adopt(
    op,
    nativeOf(op, x)[op](nativeOf(op, indices, 'the indices'), checkInteger(op, 'the axis', axis)),
  );
}

function triangle<D extends DType>(op: 'tril' | 'triu', x: Tensor<D>, k: number): Tensor<D> {
  return adopt(op, nativeOf(op, x).triangle(checkInteger(op, 'k', k), op === 'tril'));
}

function widthPairs(op: string, widths: unknown): number[][] {
  if (typeof widths === 'number') return widthPairs(op, [widths, widths]);
  const isOnePair = Array.isArray(widths) && typeof widths[0] === 'number';
  return checkList(op, 'the widths', isOnePair ? [widths] : widths, (item) => {
    const pair = checkIntegers(op, 'the widths of an axis', item);
    return pair.length === 2 ? pair : refuse(op, 'the widths of an axis', '[before, after]', pair);
  });
}

/** New tensors made of this one's elements. */
export class AssembleMethods {
  /** The slices at integer `indices` along an axis, whose place the indices' shape takes. Negatives count from the end. */
  take<D extends DType>(this: Tensor<D>, indices: Tensor | readonly number[], axis: number): Tensor<D> {
    const op = 'take';
    if (!Array.isArray(indices)) return gather(op, this, indices as Tensor, axis);
    const list = Float64Array.from(checkIntegers(op, 'the indices', indices));
    return scope(() => gather(op, this, fromValues(op, list, undefined, 'int64'), axis));
  }

  /** One element for each of the `indices`, which have this tensor's rank, as `argSort` and `topK` give them. */
  takeAlongAxis<D extends DType>(this: Tensor<D>, indices: Tensor, axis: number): Tensor<D> {
    return gather('takeAlongAxis', this, indices, axis);
  }

  /** The coordinates of the elements that are not 0, as `[count, rank]`. */
  nonzero(this: Tensor): Tensor<'int32'> {
    return adopt('nonzero', nativeOf('nonzero', this).nonzero());
  }

  /** Repeats the whole tensor along each axis. One number repeats it along the last. */
  tile<D extends DType>(this: Tensor<D>, repeats: number | readonly number[]): Tensor<D> {
    passList('tile', checkIntegers('tile', 'the repeats', typeof repeats === 'number' ? [repeats] : repeats));
    return adopt('tile', nativeOf('tile', this).tile());
  }

  /**
   * Surrounds the tensor with a value, 0 by default. `widths` has a `[before, after]` for each axis; one such
   * pair, or one number, serves for all.
   */
  pad<D extends DType>(
    this: Tensor<D>,
    widths: number | readonly number[] | readonly (readonly number[])[],
    value?: Scalar | string,
  ): Tensor<D> {
    const op = 'pad';
    const pairs = widthPairs(op, widths);
    if (typeof value === 'object') refuse(op, 'the value', 'a scalar', value);
    const native = nativeOf(op, this);
    return scope(() => {
      const filler = fromValues(op, value ?? (this.dtype === 'string' ? '' : 0), [], this.dtype);
      passList(op, (pairs.length === 1 ? this.shape.map(() => pairs[0]) : pairs).flat());
      return adopt(op, native.pad(nativeOf(op, filler)));
    });
  }

  /** Zeros all above diagonal `k` of the last two axes. */
  tril<D extends DType>(this: Tensor<D>, k = 0): Tensor<D> {
    return triangle('tril', this, k);
  }

  /** Zeros all below diagonal `k` of the last two axes. */
  triu<D extends DType>(this: Tensor<D>, k = 0): Tensor<D> {
    return triangle('triu', this, k);
  }
}
