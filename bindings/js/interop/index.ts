import './methods.js';

export { fromImageData, type ImageDataLike, type RgbaImage } from './image.js';
export { fromOnnx, type OnnxTensor, type OnnxTensorLike } from './onnx.js';
export { fromTensorProto } from './tensor-proto.js';
