import { byteSize } from '../../core/dtypes.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';

/** A getter cannot declare the type of `this`. */
const asTensor = (self: LayoutMethods) => self as Tensor;

/** How the elements lie in the heap. */
class LayoutMethods {
  /** The distance between neighbours along each axis, in elements. */
  get strides(): readonly number[] {
    return Object.freeze(native.strides('strides', asTensor(this)));
  }

  /** The size of the elements as a dense copy would store them; for strings, of their UTF-8. */
  get numBytes(): number {
    const [op, tensor] = ['numBytes', asTensor(this)];
    nativeOf(op, tensor);
    return tensor.dtype === 'string' ? native.textBytes(op, tensor) : tensor.size * byteSize(tensor.dtype);
  }

  /** Whether the elements lie in row-major order with no gaps. */
  get isContiguous(): boolean {
    return native.isContiguous('isContiguous', asTensor(this));
  }
}

addMethods(LayoutMethods);
declare module '../tensor.js' {
  interface Tensor extends LayoutMethods {}
}
