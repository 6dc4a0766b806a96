import { checkFinite, checkOptions } from '../../core/checks.js';
import { type PartialShapeLike, checkPartialShape, ensureCompatible } from '../../core/partial-shape.js';
import { borrowing, comparedWith } from '../array-arguments.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import type { TensorLike } from '../types.js';

/** Options of `allClose`. */
export interface CloseOptions {
  /** The relative tolerance. The default is 1e-5. */
  rtol?: number;
  /** The absolute tolerance. The default is 1e-8. */
  atol?: number;
  /** Counts NaN as close to NaN. */
  equalNaN?: boolean;
}

/** Questions about a whole tensor. */
class CheckMethods {
  /** Whether both have the same shape and the same values, whatever their dtypes. NaN equals nothing. */
  equals(this: Tensor, other: TensorLike): boolean {
    const op = 'equals';
    return borrowing([other], () => native.equals(op, this, comparedWith(op, this, other)));
  }

  /** Whether `|this - other| <= atol + rtol * |other|` everywhere. The two broadcast. */
  allClose(this: Tensor, other: TensorLike, options?: CloseOptions): boolean {
    const op = 'allClose';
    const {
      rtol = 1e-5,
      atol = 1e-8,
      equalNaN = false,
    } = checkOptions(op, options, ['rtol', 'atol', 'equalNaN']);
    return borrowing([other], () =>
      native.allClose(
        op,
        this,
        comparedWith(op, this, other),
        checkFinite(op, 'rtol', rtol, 0),
        checkFinite(op, 'atol', atol, 0),
        equalNaN,
      ),
    );
  }

  /** Returns this same handle if its shape matches, and else throws `SHAPE`. -1 or `null` matches any size. */
  ensureShape<T extends Tensor>(this: T, shape: PartialShapeLike): T {
    const op = 'ensureShape';
    const partial = checkPartialShape(op, shape);
    nativeOf(op, this);
    ensureCompatible(op, this.shape, partial);
    return this;
  }
}

addMethods(CheckMethods);
declare module '../tensor.js' {
  interface Tensor extends CheckMethods {}
}
