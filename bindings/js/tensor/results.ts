// Results of several tensors.
import { DISPOSE } from '../core/dispose.js';
import type { Tensor } from './tensor.js';
import type { Several } from './types.js';

const DISPOSER = {
  value(this: Record<string, Tensor>): void {
    for (const tensor of Object.values(this)) tensor.dispose();
  },
  writable: true,
  configurable: true,
};

/** Lets `using` take them. It stays a plain object or array, with only the tensors as its keys. */
export function several<T extends object>(tensors: T): Several<T> {
  return Object.defineProperties(tensors, { dispose: DISPOSER, [DISPOSE]: DISPOSER }) as Several<T>;
}
