import { checkOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { nativeBlocks } from '../blocks.js';
import type { DTypeOptions } from '../create.js';
import * as native from '../native.generated.js';
import { type QuantizedTensor, isQuantized } from '../quantized.js';
import type { Chosen, Floating, Promoted } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { Ranked, SearchOptions } from '../types.js';

/** Matrix products. They read narrow floats and strided views as they lie, and sum in `float32` or wider. */
class ProductMethods {
  /** The matrix product by NumPy's rules: leading axes broadcast, and a vector counts as a row or a column. */
  matmul<D extends DType = never, A extends DType = DType, B extends DType = DType>(
    this: Tensor<A>,
    other: Tensor<B>,
    options?: DTypeOptions<D>,
  ): Tensor<Chosen<D, Promoted<A, Tensor<B>>>> {
    const op = 'matmul';
    return native.matmul(op, this, other, checkOptions(op, options, ['dtype']).dtype);
  }

  /**
   * `x · weightᵀ + bias`, with `weight` as `[out, in]`. Floats may mix, and the result has this tensor's dtype.
   * For a quantised weight, this tensor's values may be rounded to 8 bits in blocks, unless they are `float64`.
   */
  linear<D extends DType>(
    this: Tensor<D>,
    weight: Tensor | QuantizedTensor,
    bias?: Tensor | null,
  ): Tensor<Floating<D>> {
    const op = 'linear';
    if (!isQuantized(weight)) return native.linear(op, this, weight, bias);
    return native.linearQuantized(op, this, nativeBlocks(op, weight, 'the weight'), bias);
  }

  /**
   * The exact `k` nearest of these `[n, d]` rows to `[d]` or `[q, d]` queries, best first; fewer if there are
   * fewer rows. Ties go to the lower index, a zero row has cosine 0, and NaN scores come last.
   * If either is wider than `float32`, rows are ranked in `float64`, and only the scores returned are rounded.
   */
  search(this: Tensor, queries: Tensor, k: number, options?: SearchOptions): Ranked<'float32'> {
    const op = 'search';
    const { metric = 'dot', mask } = checkOptions(op, options, ['metric', 'mask']);
    return native.search(op, this, queries, k, metric, mask) as Ranked<'float32'>;
  }
}

addMethods(ProductMethods);
declare module '../tensor.js' {
  interface Tensor extends ProductMethods {}
}
