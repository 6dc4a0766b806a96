import { refuseSurplus } from '../core/arity.js';
import { type ArrayType, STORAGE_ARRAYS } from '../core/arrays.js';
import { describe, tagOf } from '../core/checks.js';
import { byteSize, type DType, isNarrow } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { elementCount } from '../core/sizes.js';
import { isShape } from '../io/formats/container.js';
import { fromBytes, tensor as fromValues } from '../tensor/create.js';
import { nativeOf, type Tensor } from '../tensor/tensor.js';
import { readElements, toStrings } from '../tensor/transfer.js';

/** What `fromOnnx` takes: a tensor of onnxruntime or transformers.js, or anything of the same shape. */
export interface OnnxTensorLike {
  readonly type: string;
  readonly data: unknown;
  readonly dims: readonly number[];
}

/** What `toOnnx` gives. A session accepts it as a feed. */
export interface OnnxTensor {
  readonly type: Exclude<DType, 'bfloat16' | 'float8_e4m3fn' | 'float8_e5m2'>;
  /** The typed array that onnxruntime uses for `type`, or an array of strings. */
  readonly data: (ArrayBufferView & ArrayLike<number | bigint>) | string[];
  readonly dims: number[];
  readonly location: 'cpu';
}

/** Of the narrow floats, onnxruntime has only float16 in JavaScript. */
const ARRAY_TYPES = new Map<string, ArrayType>(
  Object.entries(STORAGE_ARRAYS).filter(([dtype]) => dtype === 'float16' || !isNarrow(dtype as DType)),
);

function holds(type: string, data: unknown): boolean {
  if (type === 'string') return Array.isArray(data);
  const tag = tagOf(data).replace('Clamped', '');
  return tag === ARRAY_TYPES.get(type)?.name || (type === 'float16' && tag === 'Float16Array');
}

/** Copies a tensor of onnxruntime or transformers.js. float16 may come as a `Float16Array` or as bits. */
export function fromOnnx(source: OnnxTensorLike): Tensor {
  const op = 'fromOnnx';
  refuseSurplus(op, arguments, 1);
  const { type, dims, location } = Object(source) as OnnxTensorLike & { location?: unknown };
  if (typeof type !== 'string' || !Array.isArray(dims)) {
    throw new TensorError('ARGUMENT', `${op}: needs { type, data, dims }, got ${describe(source)}`);
  }
  if (typeof location === 'string' && !location.startsWith('cpu')) {
    const advice = location === 'none' ? 'it was disposed' : 'call its getData() first';
    throw new TensorError('ARGUMENT', `${op}: the tensor's location is ${describe(location)}; ${advice}`);
  }
  if (type !== 'string' && !ARRAY_TYPES.has(type)) {
    throw new TensorError('DTYPE', `${op}: halftensor has no dtype for ${describe(type)}`);
  }
  const { data } = source;
  if (!holds(type, data)) {
    throw new TensorError('DTYPE', `${op}: the data of a ${type} tensor cannot be ${describe(data)}`);
  }
  const shape: unknown = Array.from(dims);
  const { length } = data as ArrayLike<unknown>;
  if (!isShape(shape) || elementCount(shape) !== length) {
    throw new TensorError('SHAPE', `${op}: dims ${describe(shape)} do not fit ${length} values`);
  }
  if (type === 'string') return fromValues(data as string[], { shape, dtype: type });
  // A polyfill's Float16Array is no true view, but has a view's fields.
  const { buffer, byteOffset } = data as ArrayBufferView;
  const dtype = type as DType;
  const bytes =
    length === 0 ? new Uint8Array(0) : new Uint8Array(buffer, byteOffset, length * byteSize(dtype));
  return fromBytes(bytes, { shape, dtype });
}

export function toOnnx(tensor: Tensor): OnnxTensor {
  const op = 'toOnnx';
  nativeOf(op, tensor);
  const { dtype, shape, size } = tensor;
  const described = { type: dtype as OnnxTensor['type'], dims: [...shape], location: 'cpu' as const };
  if (dtype === 'string') return { ...described, data: toStrings(op, tensor) };
  const Values =
    dtype === 'float16' && typeof Float16Array === 'function' ? Float16Array : ARRAY_TYPES.get(dtype);
  if (!Values)
    throw new TensorError('DTYPE', `${op}: onnxruntime has no ${dtype} in JavaScript; call to('float32')`);
  return { ...described, data: new Values(readElements(op, tensor, 0, size, dtype).buffer) };
}
