import { type DType, type ElementOf } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { scope } from '../../lifetime/scope.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import type { Nested } from '../types.js';

function exactInJSON(value: Nested<ElementOf<DType>>): Nested<number | boolean | string> {
  if (Array.isArray(value)) return value.map(exactInJSON);
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  const number = Number(value);
  if (typeof value === 'bigint' ? Number.isSafeInteger(number) : Number.isFinite(number)) return number;
  throw new TensorError(
    'DTYPE',
    `toJSON: JSON has no number for ${value}; JTensor has a form that loses nothing`,
  );
}

/** What JavaScript makes of a tensor where it expects a value. */
class CoerceMethods {
  /** The value of a tensor that has exactly one, so `x.sum() > 1` works. Any other throws `SHAPE`. */
  valueOf<D extends DType>(this: Tensor<D>): ElementOf<D> {
    nativeOf('valueOf', this);
    if (this.size === 1) return this.item();
    throw new TensorError(
      'SHAPE',
      `valueOf: [${this.shape}] is not one value; use methods such as add() and greater(), or toArray()`,
    );
  }

  /**
   * `+` does not say whether it wants a number or text, and `'x is ' + x` must print a tensor.
   * @internal
   */
  [Symbol.toPrimitive](this: Tensor, hint: string): ElementOf<DType> {
    return hint === 'number' || (hint === 'default' && this.size === 1) ? this.valueOf() : this.toString();
  }

  /** The values one by one, flat and row-major, so `new Float32Array(x)` works. `toTypedArray` is faster. */
  [Symbol.iterator]<D extends DType>(this: Tensor<D>): IterableIterator<ElementOf<D>> {
    return (scope(() => this.flatten().toArray()) as ElementOf<D>[]).values();
  }

  /**
   * The values as nested arrays, for `JSON.stringify`. It throws `DTYPE` where JSON would change one: NaN, an
   * infinity, or an integer beyond 2^53.
   */
  toJSON(this: Tensor): Nested<number | boolean | string> {
    return exactInJSON(this.toArray());
  }
}

// JSON.stringify passes the key.
addMethods(CoerceMethods, { toJSON: 1 });
declare module '../tensor.js' {
  interface Tensor extends CoerceMethods {}
}
