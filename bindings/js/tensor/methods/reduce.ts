import { checkFinite, checkInteger, checkList, refuse, splitOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import type { DTypeOptions } from '../create.js';
import { listAxes } from '../indexing.js';
import * as native from '../native.generated.js';
import type { Chosen, Floating, Statistic, Total } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { Axes } from '../types.js';

/** The option of every reduction. */
export interface ReduceOptions {
  /** Keeps the reduced axes, with size 1. */
  keepDims?: boolean;
}

/** Options of the reductions that accumulate. */
export interface AccumulateOptions<D extends DType = DType> extends ReduceOptions, DTypeOptions<D> {}

/** Options of `variance` and `std`. */
export interface VarianceOptions<D extends DType = DType> extends AccumulateOptions<D> {
  /** The divisor is the count less this. The default is 0; a sample's variance takes 1. */
  ddof?: number;
}

/** Options of `histogram`. */
export interface HistogramOptions {
  /** The lowest and the highest edge. By default they are the least and the greatest finite value. */
  range?: readonly number[];
}

/** The result of `histogram`. */
export interface Histogram {
  /** How many values fall in each bin. */
  counts: Tensor<'int32'>;
  /** The bins' edges, one more than there are bins. */
  edges: Tensor<'float64'>;
}

const SELECTING = ['keepDims'];
const ACCUMULATING = [...SELECTING, 'dtype'];
const DEVIATING = [...ACCUMULATING, 'ddof'];

type Reduction = (typeof native.REDUCTIONS)[number];

const OPTIONS: Record<Reduction, string[]> = {
  sum: ACCUMULATING,
  prod: ACCUMULATING,
  mean: ACCUMULATING,
  max: SELECTING,
  min: SELECTING,
  all: SELECTING,
  any: SELECTING,
  norm: ACCUMULATING,
  logSumExp: ACCUMULATING,
  variance: DEVIATING,
  std: DEVIATING,
  argMax: SELECTING,
  argMin: SELECTING,
};

function reduce<D extends DType>(
  op: Reduction,
  x: Tensor,
  axisOrOptions: Axes | VarianceOptions | undefined,
  options: VarianceOptions | undefined,
): Tensor<D> {
  const [[axes], { keepDims = false, dtype, ddof = 0 }] = splitOptions(
    op,
    [axisOrOptions],
    options,
    OPTIONS[op],
  );
  if (op === 'argMax' || op === 'argMin') checkInteger(op, 'the axis', axes ?? 0);
  return native.reduce(op, x, op, listAxes(op, axes), keepDims, dtype, ddof);
}

function readRange(op: string, range: unknown): { low: number; high: number } {
  const ends = checkList(op, 'range', range, (end) => checkFinite(op, 'an end of the range', end));
  return ends.length === 2 ? { low: ends[0], high: ends[1] } : refuse(op, 'range', '[low, high]', ends);
}

/**
 * Reductions over one axis, several, or all. The options may take the place of the axis.
 * Sums are pairwise along every axis, and give `float32` for narrow floats unless `dtype` says otherwise.
 */
class ReduceMethods {
  /** The sum. Integers give `int64` (`uint64` if unsigned), and `bool` gives `int32`. */
  sum<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | AccumulateOptions<D>,
    options?: AccumulateOptions<D>,
  ): Tensor<Chosen<D, Total<From>>> {
    return reduce('sum', this, axis, options);
  }

  /** The product, in the dtype that `sum` gives. */
  prod<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | AccumulateOptions<D>,
    options?: AccumulateOptions<D>,
  ): Tensor<Chosen<D, Total<From>>> {
    return reduce('prod', this, axis, options);
  }

  /** The mean; `float32` for integers. */
  mean<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | AccumulateOptions<D>,
    options?: AccumulateOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return reduce('mean', this, axis, options);
  }

  /** The greatest value, or NaN if there is one. */
  max<D extends DType>(this: Tensor<D>, axis?: Axes | ReduceOptions, options?: ReduceOptions): Tensor<D> {
    return reduce('max', this, axis, options);
  }

  /** The least value, or NaN if there is one. */
  min<D extends DType>(this: Tensor<D>, axis?: Axes | ReduceOptions, options?: ReduceOptions): Tensor<D> {
    return reduce('min', this, axis, options);
  }

  /** Whether no value is 0. */
  all(this: Tensor, axis?: Axes | ReduceOptions, options?: ReduceOptions): Tensor<'bool'> {
    return reduce('all', this, axis, options);
  }

  /** Whether some value is not 0. */
  any(this: Tensor, axis?: Axes | ReduceOptions, options?: ReduceOptions): Tensor<'bool'> {
    return reduce('any', this, axis, options);
  }

  /** The Euclidean length. Its squares neither overflow nor vanish. */
  norm<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | AccumulateOptions<D>,
    options?: AccumulateOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return reduce('norm', this, axis, options);
  }

  /** `log(sum(exp(x)))`, with no overflow on the way. */
  logSumExp<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | AccumulateOptions<D>,
    options?: AccumulateOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return reduce('logSumExp', this, axis, options);
  }

  /** The mean squared deviation from the mean. */
  variance<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | VarianceOptions<D>,
    options?: VarianceOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return reduce('variance', this, axis, options);
  }

  /** The square root of `variance`. */
  std<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | VarianceOptions<D>,
    options?: VarianceOptions<D>,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return reduce('std', this, axis, options);
  }

  /** The position of the first greatest value, or of the first NaN. With no axis it counts in row-major order. */
  argMax(this: Tensor, axis?: number | null | ReduceOptions, options?: ReduceOptions): Tensor<'int32'> {
    return reduce('argMax', this, axis, options);
  }

  /** The position of the first least value, or of the first NaN. With no axis it counts in row-major order. */
  argMin(this: Tensor, axis?: number | null | ReduceOptions, options?: ReduceOptions): Tensor<'int32'> {
    return reduce('argMin', this, axis, options);
  }

  /** Running sums along an axis, or along the flattened tensor, in the dtype that `sum` gives. */
  cumsum<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: number | null | DTypeOptions<D>,
    options?: DTypeOptions<D>,
  ): Tensor<Chosen<D, Total<From>>> {
    const op = 'cumsum';
    const [[along], { dtype }] = splitOptions(op, [axis], options, ['dtype']);
    return native.cumsum(op, this, along ?? undefined, dtype);
  }

  /** Scales each line along an axis to unit length. A line of zeros stays so. */
  normalize<D extends DType>(this: Tensor<D>, axis = -1): Tensor<Floating<D>> {
    return native.normalize('normalize', this, axis);
  }

  /** Counts the finite values in equal bins, 10 by default. Each bin holds its lower edge, and the last its upper one too. */
  histogram(this: Tensor, bins?: number | HistogramOptions, options?: HistogramOptions): Histogram {
    const op = 'histogram';
    const [[count = 10], { range }] = splitOptions(op, [bins], options, ['range']);
    return native.histogram(
      op,
      this,
      count,
      range === undefined ? undefined : readRange(op, range),
    ) as Histogram;
  }
}

addMethods(ReduceMethods, { normalize: 1 });
declare module '../tensor.js' {
  interface Tensor extends ReduceMethods {}
}
