// TensorFlow Java's typed tensors. Each name is both the factories of a dtype and the type of its tensors.
import type { Tensor } from '../tensor/tensor.js';
import { type TensorType, tensorType } from './tensor-type.js';

export type { TensorType } from './tensor-type.js';

/** Makes `float16` tensors. */
export const TFloat16: TensorType<'float16'> = tensorType('TFloat16', 'float16');
/** A tensor of `float16`. */
export type TFloat16 = Tensor<'float16'>;

/** Makes `bfloat16` tensors. */
export const TBfloat16: TensorType<'bfloat16'> = tensorType('TBfloat16', 'bfloat16');
/** A tensor of `bfloat16`. */
export type TBfloat16 = Tensor<'bfloat16'>;

/** Makes `float32` tensors. */
export const TFloat32: TensorType<'float32'> = tensorType('TFloat32', 'float32');
/** A tensor of `float32`. */
export type TFloat32 = Tensor<'float32'>;

/** Makes `float64` tensors. */
export const TFloat64: TensorType<'float64'> = tensorType('TFloat64', 'float64');
/** A tensor of `float64`. */
export type TFloat64 = Tensor<'float64'>;

/** Makes `int32` tensors. */
export const TInt32: TensorType<'int32'> = tensorType('TInt32', 'int32');
/** A tensor of `int32`. */
export type TInt32 = Tensor<'int32'>;

/** Makes `int64` tensors. */
export const TInt64: TensorType<'int64'> = tensorType('TInt64', 'int64');
/** A tensor of `int64`. */
export type TInt64 = Tensor<'int64'>;

/** Makes `uint8` tensors. */
export const TUint8: TensorType<'uint8'> = tensorType('TUint8', 'uint8');
/** A tensor of `uint8`. */
export type TUint8 = Tensor<'uint8'>;

/** Makes `uint16` tensors. */
export const TUint16: TensorType<'uint16'> = tensorType('TUint16', 'uint16');
/** A tensor of `uint16`. */
export type TUint16 = Tensor<'uint16'>;

/** Makes `bool` tensors. */
export const TBool: TensorType<'bool'> = tensorType('TBool', 'bool');
/** A tensor of `bool`. */
export type TBool = Tensor<'bool'>;

/** Makes `string` tensors. */
export const TString: TensorType<'string'> = tensorType('TString', 'string');
/** A tensor of `string`. */
export type TString = Tensor<'string'>;
