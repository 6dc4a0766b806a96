import { checkChoice, checkOptions, splitOptions } from '../../core/checks.js';
import type { DType, Scalar } from '../../core/dtypes.js';
import { scope } from '../../lifetime/scope.js';
import { asFloat64, comparedWith } from '../array-arguments.js';
import { listAxes } from '../indexing.js';
import * as native from '../native.generated.js';
import type { Chosen, Statistic } from '../result-types.js';
import { several } from '../results.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { Axes, Ranked, Several, TensorLike } from '../types.js';
import type { AccumulateOptions, NaNOptions } from './reduce.js';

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

/** Options of `median` and `quantile`. */
export interface QuantileOptions<D extends DType = DType> extends AccumulateOptions<D>, NaNOptions {}

/** Options of `searchSorted`. */
export interface SearchSortedOptions {
  /** Whether a value goes before its equals, which is the default, or after them. */
  side?: 'left' | 'right';
}

/** A scalar becomes a tensor of rank 0, of the dtype that it would have in an array. */
function tensorOf(value: TensorLike | Scalar, convert: (value: TensorLike) => Tensor): Tensor {
  return typeof value === 'object' ? convert(value) : convert([value]).get(0);
}

function quantile<D extends DType>(
  op: string,
  x: Tensor,
  q: TensorLike | number,
  axis: Axes | QuantileOptions | undefined,
  options: QuantileOptions | undefined,
): Tensor<D> {
  const [[axes], { keepDims = false, dtype, skipNaN = false }] = splitOptions(op, [axis], options, [
    'keepDims',
    'dtype',
    'skipNaN',
  ]);
  return scope(() =>
    native.quantile<D>(
      op,
      x,
      tensorOf(q, (list) => asFloat64(op, list)),
      listAxes(op, axes),
      keepDims,
      dtype,
      skipNaN,
    ),
  );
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
  topK<D extends DType>(this: Tensor<D>, k: number, options?: TopKOptions): Several<Ranked<D>> {
    const op = 'topK';
    const { axis = -1, largest = true } = checkOptions(op, options, ['axis', 'largest']);
    return several(native.topK(op, this, k, axis, largest) as Ranked<D>);
  }

  /** The middle value, or the mean of the two. Like a reduction, it takes one axis, several, or by default all. */
  median<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | QuantileOptions<D>,
    options?: QuantileOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return quantile('median', this, 0.5, axis, options);
  }

  /**
   * The value a fraction `q` of the way through the sorted ones, linear between neighbours. The axes are as in `median`.
   * Several fractions give a new first axis.
   */
  quantile<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    q: number | TensorLike,
    axis?: Axes | QuantileOptions<D>,
    options?: QuantileOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return quantile('quantile', this, q, axis, options);
  }

  /** For each of the values, the position in this sorted vector at which it would keep the order. */
  searchSorted(this: Tensor, values: TensorLike | Scalar, options?: SearchSortedOptions): Tensor<'int32'> {
    const op = 'searchSorted';
    const { side = 'left' } = checkOptions(op, options, ['side']);
    const isRight = checkChoice(op, 'side', side, ['left', 'right']) === 1;
    return scope(() =>
      native.searchSorted<'int32'>(
        op,
        this,
        tensorOf(values, (list) => comparedWith(op, this, list)),
        isRight,
      ),
    );
  }
}

addMethods(OrderMethods);
declare module '../tensor.js' {
  interface Tensor extends OrderMethods {}
}
