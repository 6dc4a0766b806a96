import './methods.js';

export { JTensor, type JTensorValue } from './jtensor.js';
export type { JTensorJSON } from './jtensor-json.js';
export { PartialTensorShape } from './partial-tensor-shape.js';
export { Pointer } from './pointer.js';
export { TfLiteBFloat16 } from './tflite-bfloat16.js';
export * from './typed.js';
