import { type Tensor, addMethods } from '../tensor/tensor.js';
import * as native from './native.generated.js';
import { type Pointer, adoptPointer } from './pointer.js';

/** From a tensor to the TensorFlow-style types. */
class PointerMethods {
  /** A byte pointer over a contiguous, writable tensor. It shares the storage, and reaches no further than the tensor. */
  pointer(this: Tensor): Pointer {
    return adoptPointer(native.pointer('pointer', this));
  }
}

addMethods(PointerMethods);
declare module '../tensor/tensor.js' {
  interface Tensor extends PointerMethods {}
}
