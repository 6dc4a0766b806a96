// Typed arrays, from any realm, and the dtypes that they hold.
import { tagOf } from './checks.js';
import { STORAGE_ARRAYS as ARRAYS, type StorageOf } from './dtypes.generated.js';
import { type DType, type NarrowDType, byteSize, isNarrow } from './dtypes.js';
import { TensorError } from './errors.js';

export type { StorageOf };

/** Any typed array, `Float16Array` included. */
export type TypedArray = ArrayBufferView &
  ArrayLike<number | bigint> & { readonly BYTES_PER_ELEMENT: number };

/** The typed array that holds a dtype's values. */
export type ValuesOf<D extends DType> = StorageOf<D extends NarrowDType ? 'float32' : D>;

/** @internal */
export interface ArrayType<T = TypedArray> {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): T;
  readonly name: string;
}

/** @internal */
export const STORAGE_ARRAYS: Record<Exclude<DType, 'string'>, ArrayType> = ARRAYS;

/** The narrow floats and bool only borrow their array types. */
const DTYPES_BY_ARRAY = new Map<string, DType>([
  ...(Object.entries(STORAGE_ARRAYS) as [DType, ArrayType][])
    .filter(([dtype]) => !isNarrow(dtype) && dtype !== 'bool')
    .map(([dtype, { name }]) => [name, dtype] as const),
  ['Uint8ClampedArray', 'uint8'],
  ['Float16Array', 'float16'],
]);

/**
 * The dtype of a typed array; nothing for any other value.
 * @internal
 */
export function dtypeOfArray(value: unknown): DType | undefined {
  return ArrayBuffer.isView(value) ? DTYPES_BY_ARRAY.get(tagOf(value)) : undefined;
}

/**
 * The dtype in which JavaScript reads a dtype's values.
 * @internal
 */
export function readableType<D extends DType>(dtype: D): D | 'float32' {
  return isNarrow(dtype) ? 'float32' : dtype;
}

/**
 * A `Uint16Array` beside a 16-bit float could hold either values or bits.
 * @internal
 */
export function refuseAmbiguousBits(op: string, array: DType, tensor: DType, remedy: string): void {
  if (array !== 'uint16' || !isNarrow(tensor) || byteSize(tensor) !== 2) return;
  throw new TensorError(
    'DTYPE',
    `${op}: a Uint16Array beside ${tensor} could hold values or bits; for bits use ${remedy}, and for values a Float32Array`,
  );
}

/**
 * The bytes of a buffer or a view, not copied; nothing for any other value.
 * @internal
 */
export function bytesOf(value: unknown): Uint8Array | undefined {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !/^(Shared)?ArrayBuffer$/.test(tagOf(value))) return undefined;
  const buffer = isView ? value.buffer : (value as ArrayBuffer);
  // A transferred buffer is empty, and refuses even an empty view.
  if (buffer.byteLength === 0) return new Uint8Array(0);
  return isView ? new Uint8Array(buffer, value.byteOffset, value.byteLength) : new Uint8Array(buffer);
}

/**
 * Zeroed bytes in the JavaScript heap.
 * @internal
 */
export function newBytes(op: string, length: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(length);
  } catch (cause) {
    throw new TensorError('OUT_OF_MEMORY', `${op}: JavaScript cannot allocate ${length} bytes`, { cause });
  }
}
