import { type Tensor, nativeOf } from '../tensor/tensor.js';
import { type Pointer, adoptPointer } from './pointer.js';

/** From a tensor to the TensorFlow-style types. */
export class PointerMethods {
  /** A byte pointer over a contiguous, writable tensor. It shares the storage, and reaches no further than the tensor. */
  pointer(this: Tensor): Pointer {
    return adoptPointer('pointer', nativeOf('pointer', this).pointer());
  }
}
