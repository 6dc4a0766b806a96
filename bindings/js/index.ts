// The public API. Whatever is exported here must keep working in every later release.
import './tensor/methods/index.js';

export type { StorageOf, TypedArray, ValuesOf } from './core/arrays.js';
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
export * from './tensor/functions.js';
export type { Operand } from './tensor/methods/binary.js';
export type { CloseOptions } from './tensor/methods/check.js';
export type { ConvertOptions } from './tensor/methods/convert.js';
export type { GeluOptions, NormOptions, RopeOptions } from './tensor/methods/neural.js';
export type { SortOptions, TopKOptions } from './tensor/methods/order.js';
export type { Metric, SearchOptions } from './tensor/methods/products.js';
export type {
  AccumulateOptions,
  Histogram,
  HistogramOptions,
  ReduceOptions,
  VarianceOptions,
} from './tensor/methods/reduce.js';
export type { ElementSequence, SliceIndex } from './tensor/methods/views.js';
export { Tensor } from './tensor/tensor.js';
export type { Axes, Nested, Ranked } from './tensor/types.js';
export * from './tensorflow/index.js';
