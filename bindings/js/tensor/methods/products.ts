import { checkChoice, checkCount, checkOptions } from '../../core/checks.js';
import { type DType, codeOf, optionalDType } from '../../core/dtypes.js';
import type { DTypeOptions } from '../create.js';
import { type Tensor, adopt, adoptPair, nativeOf, optionalNative } from '../tensor.js';
import type { Floating, Ranked } from '../types.js';

/** How `search` scores a row. `'l2'` is the distance, not squared, and the smallest is best. */
export type Metric = 'dot' | 'cosine' | 'l2';

/** Options of `search`. */
export interface SearchOptions {
  /** The default is `'dot'`. */
  metric?: Metric;
  /** `bool` of `[n]`, true for the rows to consider. */
  mask?: Tensor | null;
}

/** In the order of src/ops/search.h. */
const METRICS: readonly Metric[] = ['dot', 'cosine', 'l2'];

/** Matrix products. They read narrow floats and strided views as they lie, and sum in `float32` or wider. */
export class ProductMethods {
  /** The matrix product by NumPy's rules: leading axes broadcast, and a vector counts as a row or a column. */
  matmul<D extends DType = DType>(this: Tensor, other: Tensor, options?: DTypeOptions<D>): Tensor<D> {
    const op = 'matmul';
    const dtype = codeOf(optionalDType(op, checkOptions(op, options, ['dtype']).dtype));
    return adopt(op, nativeOf(op, this).matmul(dtype, nativeOf(op, other, 'the other operand')));
  }

  /** `x · weightᵀ + bias`, with `weight` as `[out, in]`. Floats may mix, and the result has this tensor's dtype. */
  linear<D extends DType>(this: Tensor<D>, weight: Tensor, bias?: Tensor | null): Tensor<Floating<D>> {
    const op = 'linear';
    return adopt(
      op,
      nativeOf(op, this).linear(nativeOf(op, weight, 'the weight'), optionalNative(op, bias, 'the bias')),
    );
  }

  /**
   * The exact `k` nearest of these `[n, d]` rows to `[d]` or `[q, d]` queries, best first; fewer if there are
   * fewer rows. Ties go to the lower index, a zero row has cosine 0, and NaN scores come last.
   */
  search(this: Tensor, queries: Tensor, k: number, options?: SearchOptions): Ranked<'float32'> {
    const op = 'search';
    const { metric = 'dot', mask } = checkOptions(op, options, ['metric', 'mask']);
    const result = nativeOf(op, this).search(
      nativeOf(op, queries, 'the queries'),
      checkCount(op, 'k', k),
      checkChoice(op, 'metric', metric, METRICS),
      optionalNative(op, mask, 'the mask'),
    );
    const [values, indices] = adoptPair<'float32', 'int32'>(op, result);
    return { values, indices };
  }
}
