import { checkOptions, splitOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { Ranked } from '../types.js';

/** Options of `sort` and `argSort`. */
export interface SortOptions {
  /** Puts the greatest first. NaN is still last. */
  descending?: boolean;
}

/** Options of `topK`. */
export interface TopKOptions {
  /** The default is the last. */
  axis?: number;
  /** `false` picks the least values instead. */
  largest?: boolean;
}

function sorted<D extends DType>(
  op: 'sort' | 'argSort',
  x: Tensor,
  axisOrOptions: number | SortOptions | undefined,
  options: SortOptions | undefined,
): Tensor<D> {
  const [[axis = -1], { descending = false }] = splitOptions(op, [axisOrOptions], options, ['descending']);
  return (op === 'sort' ? native.sort : native.argSort)(op, x, axis, descending);
}

/** Ordering along an axis, the last by default. Ties keep their order, and NaN comes last. */
class OrderMethods {
  /** A sorted copy. */
  sort<D extends DType>(this: Tensor<D>, axis?: number | SortOptions, options?: SortOptions): Tensor<D> {
    return sorted('sort', this, axis, options);
  }

  /** The positions that would sort each line. */
  argSort(this: Tensor, axis?: number | SortOptions, options?: SortOptions): Tensor<'int32'> {
    return sorted('argSort', this, axis, options);
  }

  /** The `k` best values of each line and their positions, best first. */
  topK<D extends DType>(this: Tensor<D>, k: number, options?: TopKOptions): Ranked<D> {
    const op = 'topK';
    const { axis = -1, largest = true } = checkOptions(op, options, ['axis', 'largest']);
    return native.topK(op, this, k, axis, largest) as Ranked<D>;
  }
}

addMethods(OrderMethods);
declare module '../tensor.js' {
  interface Tensor extends OrderMethods {}
}
