// The public API. Whatever is exported here must keep working in every later release.
export type { StorageOf, TypedArray, ValuesOf } from './core/arrays.js';
export type { BlockFormat, QuantizeFormat } from './core/blocks.generated.js';
export type { DType, ElementOf, FloatDType, IntegerDType, NarrowDType, Scalar } from './core/dtypes.js';
export { type ErrorCode, TensorError } from './core/errors.js';
export type { PartialShapeLike, ShapeLike } from './core/partial-shape.js';
export * from './interop/index.js';
export * from './io/index.js';
export {
  type AllocationSite,
  type MemoryInfo,
  liveAllocations,
  memory,
  trackAllocations,
} from './lifetime/memory.js';
export { scope } from './lifetime/scope.js';
export { type Features, type InitOptions, type WasmSource, features, init } from './loader/index.js';
export * from './tensor/create.js';
export { einsum } from './tensor/einsum.js';
export * from './tensor/functions.js';
export * from './tensor/linalg.js';
export * from './tensor/methods/index.js';
export { type QuantizedOptions, QuantizedTensor } from './tensor/quantized.js';
export { Tensor } from './tensor/tensor.js';
export type {
  ArrayValues,
  Axes,
  Metric,
  Nested,
  Ranked,
  SearchOptions,
  Several,
  TensorLike,
} from './tensor/types.js';
export * from './tensorflow/index.js';
