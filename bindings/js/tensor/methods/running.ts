import { splitOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { scope } from '../../lifetime/scope.js';
import type { DTypeOptions } from '../create.js';
import * as native from '../native.generated.js';
import type { Chosen, Computed, Total } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';

function accumulate<D extends DType>(
  op: 'cumsum' | 'cumprod',
  x: Tensor,
  axis: number | null | DTypeOptions | undefined,
  options: DTypeOptions | undefined,
): Tensor<D> {
  const [[along], { dtype }] = splitOptions(op, [axis], options, ['dtype']);
  return native.scan(op, x, op, along ?? undefined, dtype);
}

/** From each element to the next along an axis. */
class RunningMethods {
  /** Running sums along an axis, or along the flattened tensor, in the dtype that `sum` gives. */
  cumsum<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: number | null | DTypeOptions<D>,
    options?: DTypeOptions<D>,
  ): Tensor<Chosen<D, Total<From>>> {
    return accumulate('cumsum', this, axis, options);
  }

  /** Running products, likewise. */
  cumprod<D extends DType = never, From extends DType = DType>(
    this: Tensor<From>,
    axis?: number | null | DTypeOptions<D>,
    options?: DTypeOptions<D>,
  ): Tensor<Chosen<D, Total<From>>> {
    return accumulate('cumprod', this, axis, options);
  }

  /** The greatest value so far, along an axis or along the flattened tensor. From a NaN on, it is NaN. */
  cummax<D extends DType>(this: Tensor<D>, axis?: number | null): Tensor<D> {
    return native.scan('cummax', this, 'cummax', axis ?? undefined, undefined);
  }

  /** The least value so far, likewise. */
  cummin<D extends DType>(this: Tensor<D>, axis?: number | null): Tensor<D> {
    return native.scan('cummin', this, 'cummin', axis ?? undefined, undefined);
  }

  /** Each element less the one before, so the axis is one shorter. For `bool`, where they differ. */
  diff<D extends DType>(this: Tensor<D>, axis = -1): Tensor<Computed<D>> {
    const op = 'diff';
    const along = native.resolveAxis(op, this, axis);
    const length = Math.max(this.shape[along] - 1, 0);
    return scope(() => {
      const [later, earlier] = [-length, 0].map((start) => native.narrow(op, this, along, start, length));
      return native.binary(op, later, this.dtype === 'bool' ? 'notEqual' : 'sub', earlier);
    });
  }
}

addMethods(RunningMethods, { diff: 1 });
declare module '../tensor.js' {
  interface Tensor extends RunningMethods {}
}
