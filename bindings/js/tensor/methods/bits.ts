import * as native from '../native.generated.js';
import { type Tensor, addMethods } from '../tensor.js';

/** Bits that lie eight to a byte along the last axis, the first one highest, as in NumPy. */
class BitMethods {
  /**
   * One bit for each `bool` or integer, set if that is not zero. Zeros fill the last byte of a line.
   * `search` compares such rows with `{ metric: 'hamming' }`.
   */
  packBits(this: Tensor): Tensor<'uint8'> {
    return native.packBits('packBits', this);
  }

  /**
   * The bits of these `uint8` values, each as 0 or 1. `count` keeps that many of each line, and adds zeros if there
   * are fewer. A negative one leaves that many off the end.
   */
  unpackBits(this: Tensor, count?: number): Tensor<'uint8'> {
    return native.unpackBits('unpackBits', this, count);
  }
}

addMethods(BitMethods);
declare module '../tensor.js' {
  interface Tensor extends BitMethods {}
}
