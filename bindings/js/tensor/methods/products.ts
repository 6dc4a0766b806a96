import { checkOptions } from '../../core/checks.js';
import { type DType, isFloat } from '../../core/dtypes.js';
import { scope } from '../../lifetime/scope.js';
import { arePlainNumbers, beside } from '../array-arguments.js';
import { nativeBlocks } from '../blocks.js';
import type { DTypeOptions } from '../create.js';
import { isRow } from '../from-values.js';
import * as native from '../native.generated.js';
import { type QuantizedTensor, isQuantized } from '../quantized.js';
import type { Chosen, Floating, Promoted } from '../result-types.js';
import { searchWith } from '../search.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import type { Ranked, SearchOptions, Several, TensorLike } from '../types.js';

/** Matrix products. They read narrow floats and strided views as they lie, and sum in `float32` or wider. */
class ProductMethods {
  /** The matrix product by NumPy's rules: leading axes broadcast, and a vector counts as a row or a column. */
  matmul<D extends DType = never, A extends DType = DType, B extends DType = DType>(
    this: Tensor<A>,
    other: Tensor<B>,
    options?: DTypeOptions<D>,
  ): Tensor<Chosen<D, Promoted<A, Tensor<B>>>>;
  matmul<D extends DType = never, A extends DType = DType, B extends TensorLike = TensorLike>(
    this: Tensor<A>,
    other: B,
    options?: DTypeOptions<D>,
  ): Tensor<Chosen<D, Promoted<A, B>>>;
  matmul(this: Tensor, other: TensorLike, options?: DTypeOptions): Tensor {
    const op = 'matmul';
    const { dtype } = checkOptions(op, options, ['dtype']);
    if (!isRow(other)) return native.matmul(op, this, other as Tensor, dtype);
    nativeOf(op, this);
    const stays = arePlainNumbers(other) && this.dtype.endsWith('float16');
    return scope(() =>
      native.matmul(op, this, beside(op, this, other), dtype ?? (stays ? this.dtype : undefined)),
    );
  }

  /**
   * `x · weightᵀ + bias`, with `weight` as `[out, in]`. Floats may mix, and the result has this tensor's dtype.
   * For a quantised weight, this tensor's values may be rounded to 8 bits in blocks, unless they are `float64`.
   */
  linear<D extends DType>(
    this: Tensor<D>,
    weight: TensorLike | QuantizedTensor,
    bias?: TensorLike | null,
  ): Tensor<Floating<D>> {
    const op = 'linear';
    if (isRow(weight) || isRow(bias)) {
      nativeOf(op, this);
      const float = isFloat(this.dtype) ? this : undefined;
      return scope(() => this.linear(beside(op, float, weight), beside(op, float, bias)));
    }
    if (!isQuantized(weight)) return native.linear(op, this, weight as Tensor, bias as Tensor);
    return native.linearQuantized(op, this, nativeBlocks(op, weight, 'the weight'), bias as Tensor);
  }

  /**
   * The exact `k` nearest of these `[n, d]` rows to `[d]` or `[q, d]` queries, best first; fewer if there are
   * fewer rows. Ties go to the lower index, a zero row has cosine 0, and NaN scores come last.
   * If either is wider than `float32`, rows are ranked in `float64`, and only the scores returned are rounded.
   */
  search(this: Tensor, queries: TensorLike, k: number, options?: SearchOptions): Several<Ranked<'float32'>> {
    const op = 'search';
    return searchWith(
      op,
      this,
      queries,
      checkOptions(op, options, ['metric', 'mask']),
      (tensor, metric, mask) => native.search(op, this, tensor, k, metric, mask),
    );
  }
}

addMethods(ProductMethods);
declare module '../tensor.js' {
  interface Tensor extends ProductMethods {}
}
