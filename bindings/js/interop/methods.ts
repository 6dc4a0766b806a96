import { type Tensor, addMethods } from '../tensor/tensor.js';
import { type RgbaImage, toImageData } from './image.js';
import { type OnnxTensor, toOnnx } from './onnx.js';
import { toTensorProto } from './tensor-proto.js';

/** The methods that hand a tensor's values to other libraries. Each makes a copy. */
class HandOffMethods {
  /** A serialised TensorFlow `TensorProto`. */
  toTensorProto(this: Tensor): Uint8Array<ArrayBuffer> {
    return toTensorProto(this);
  }

  /**
   * A feed for an onnxruntime session. float16 goes out as a `Float16Array` where the runtime has one,
   * and else as bits in a `Uint16Array`. onnxruntime has no bfloat16 or float8 in JavaScript.
   */
  toOnnx(this: Tensor): OnnxTensor {
    return toOnnx(this);
  }

  /**
   * Pixels for a canvas, from `uint8` of `[height, width]` or `[height, width, channels]` with 1 (grey),
   * 3 (RGB) or 4 (RGBA) channels. The result is a real `ImageData` where the runtime has that class.
   */
  toImageData(this: Tensor): RgbaImage {
    return toImageData(this);
  }
}

addMethods(HandOffMethods);
declare module '../tensor/tensor.js' {
  interface Tensor extends HandOffMethods {}
}
