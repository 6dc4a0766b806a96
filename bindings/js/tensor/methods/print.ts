import { INSPECT } from '../../lifetime/handle.js';
import { formatTensor } from '../print.js';
import { type Tensor, addMethods, isTensor, nativeOf } from '../tensor.js';

/** A tensor as text. */
class PrintMethods {
  /**
   * The values, shape and dtype, laid out as in NumPy. Floats have the fewest digits that give them back in the
   * tensor's dtype. Above 1000 elements, only the ends of each axis are shown. The text is for people to read.
   */
  toString(this: Tensor): string {
    nativeOf('toString', this);
    return formatTensor(this);
  }

  /**
   * Logging must not throw, so this also takes a disposed tensor.
   * @internal
   */
  [INSPECT](): unknown {
    return isTensor(this) ? formatTensor(this) : this;
  }
}

addMethods(PrintMethods);
declare module '../tensor.js' {
  interface Tensor extends PrintMethods {}
}
