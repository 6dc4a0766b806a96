import { checkInteger, splitOptions } from '../../core/checks.js';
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

/** The option of statistics that can leave NaN out. */
export interface NaNOptions {
  /** Counts only the numbers. With none, a sum is 0 and the others are NaN. */
  skipNaN?: boolean;
}

/** Options of `variance` and `std`. */
export interface VarianceOptions<D extends DType = DType> extends AccumulateOptions<D>, NaNOptions {
  /** The divisor is the count less this. The default is 0; a sample's variance takes 1. */
  ddof?: number;
}

const SELECTING = ['keepDims'];
const ACCUMULATING = [...SELECTING, 'dtype'];
const SKIPPING = [...ACCUMULATING, 'skipNaN'];
const EXTREME = [...SELECTING, 'skipNaN'];
const DEVIATING = [...SKIPPING, 'ddof'];

type Reduction = (typeof native.REDUCTIONS)[number];

const OPTIONS: Record<Reduction, string[]> = {
  sum: SKIPPING,
  prod: ACCUMULATING,
  mean: SKIPPING,
  max: EXTREME,
  min: EXTREME,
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
  const [[axes], { keepDims = false, dtype, ddof = 0, skipNaN = false }] = splitOptions(
    op,
    [axisOrOptions],
    options,
    OPTIONS[op],
  );
  if (op === 'argMax' || op === 'argMin') checkInteger(op, 'the axis', axes ?? 0);
  return native.reduce(op, x, op, listAxes(op, axes), keepDims, dtype, ddof, skipNaN);
}

/**
 * Reductions over one axis, several, or all. The options may take the place of the axis.
 * Sums are pairwise along every axis, and give `float32` for narrow floats unless `dtype` says otherwise.
 */
class ReduceMethods {
  /** The sum. Integers give `int64` (`uint64` if unsigned), and `bool` gives `int32`. */
  sum<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: Axes | (AccumulateOptions<D> & NaNOptions),
    options?: AccumulateOptions<D> & NaNOptions,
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
    axis?: Axes | (AccumulateOptions<D> & NaNOptions),
    options?: AccumulateOptions<D> & NaNOptions,
  ): Tensor<Chosen<D, Statistic<From>>> {
    return reduce('mean', this, axis, options);
  }

  /** The greatest value, or NaN if there is one. */
  max<D extends DType>(
    this: Tensor<D>,
    axis?: Axes | (ReduceOptions & NaNOptions),
    options?: ReduceOptions & NaNOptions,
  ): Tensor<D> {
    return reduce('max', this, axis, options);
  }

  /** The least value, or NaN if there is one. */
  min<D extends DType>(
    this: Tensor<D>,
    axis?: Axes | (ReduceOptions & NaNOptions),
    options?: ReduceOptions & NaNOptions,
  ): Tensor<D> {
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

  /** Scales each line along an axis to unit length. A line of zeros stays so. */
  normalize<D extends DType>(this: Tensor<D>, axis = -1): Tensor<Floating<D>> {
    return native.normalize('normalize', this, axis);
  }
}

addMethods(ReduceMethods, { normalize: 1 });
declare module '../tensor.js' {
  interface Tensor extends ReduceMethods {}
}
