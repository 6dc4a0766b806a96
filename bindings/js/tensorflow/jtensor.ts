import { limitArguments } from '../core/arity.js';
import { STORAGE_ARRAYS, type ValuesOf, newBytes, readableType } from '../core/arrays.js';
import { type DType, type NarrowDType, isNarrow } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { INSPECT } from '../lifetime/handle.js';
import { decodeNarrow } from '../tensor/float-formats.js';
import { type Tensor, isTensor, nativeOf } from '../tensor/tensor.js';
import {
  build,
  checkItemCount,
  fromStringBytes,
  readElements,
  toStringBytes,
  writeElements,
} from '../tensor/transfer.js';
import { type JTensorJSON, type Snapshot, decodeSnapshot, encodeSnapshot } from './jtensor-json.js';

const OWN_CALL = Symbol();

/** The flat array in which a `JTensor` gives the values of a dtype. */
export type JTensorValue<D extends DType> = D extends 'string'
  ? string[]
  : D extends 'bool'
    ? boolean[]
    : ValuesOf<D>;

function takeSnapshot<D extends DType>(op: string, tensor: Tensor<D>): Snapshot<D> {
  nativeOf(op, tensor, 'the argument');
  const { dtype: dataType, shape, size } = tensor;
  if (dataType !== 'string') {
    return { dataType, shape, bytes: readElements(op, tensor, 0, size, dataType), lengths: [] };
  }
  const items = toStringBytes(op, tensor);
  const bytes = newBytes(op, tensor.numBytes);
  let end = 0;
  for (const item of items) bytes.set(item, (end += item.length) - item.length);
  return { dataType, shape, bytes, lengths: items.map(({ length }) => length) };
}

function splitStrings({ bytes, lengths }: Snapshot): Uint8Array[] {
  let end = 0;
  return lengths.map((length) => bytes.subarray(end, (end += length)));
}

/** Patterns recur, and a look-up is many times quicker than decoding. */
const decodingTables: Partial<Record<NarrowDType, Float32Array>> = {};

function widen(op: string, dtype: NarrowDType, bytes: Uint8Array): Float32Array {
  const bits = new STORAGE_ARRAYS[dtype](bytes.buffer) as Uint16Array | Uint8Array;
  const table = (decodingTables[dtype] ??= new Float32Array(256 ** bits.BYTES_PER_ELEMENT).map((_, pattern) =>
    decodeNarrow(dtype, pattern),
  ));
  const values = new Float32Array(newBytes(op, 4 * bits.length).buffer);
  for (let i = 0; i < bits.length; i++) values[i] = table[bits[i]];
  return values;
}

function valuesOf(op: string, snapshot: Snapshot): unknown {
  const { dataType, bytes, shape } = snapshot;
  if (isNarrow(dataType)) return widen(op, dataType, bytes);
  if (dataType === 'string') {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return splitStrings(snapshot).map((item) => decoder.decode(item));
  }
  if (dataType === 'bool') {
    checkItemCount(op, bytes.length, shape);
    return Array.from(bytes, Boolean);
  }
  const copy = newBytes(op, bytes.length);
  copy.set(bytes);
  return new STORAGE_ARRAYS[dataType](copy.buffer);
}

function areSame(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return i === a.length && i === b.length;
}

/**
 * An immutable copy of a tensor in the JavaScript heap, after Zoltar's class. Garbage collection frees it, and
 * only `create` and `toTensor` need `init`.
 */
export class JTensor<D extends DType = DType> {
  /** The type of the elements. */
  readonly dataType: D;
  /** The length of each axis, frozen. */
  readonly shape: readonly number[];
  readonly #snapshot: Snapshot<D>;

  private constructor(key: symbol, snapshot: Snapshot<D>) {
    if (key !== OWN_CALL)
      throw new TensorError('ARGUMENT', 'JTensor: use create() or fromJSON() to make one');
    this.dataType = snapshot.dataType;
    this.shape = Object.freeze(snapshot.shape);
    this.#snapshot = snapshot;
    Object.freeze(this);
  }

  /** Copies a tensor's elements, and disposes the tensor, also on failure. */
  static create<D extends DType>(tensor: Tensor<D>): JTensor<D> {
    try {
      return new JTensor(OWN_CALL, takeSnapshot('JTensor.create', tensor));
    } finally {
      if (isTensor(tensor)) tensor.dispose();
    }
  }

  /** Reads what `toJSON` gave, or the text that `JSON.stringify` made of it. Anything else throws `FORMAT`. */
  static fromJSON(json: JTensorJSON | string): JTensor {
    return new JTensor(OWN_CALL, decodeSnapshot(json));
  }

  /** The number of axes. */
  get numDimensions(): number {
    return this.shape.length;
  }

  /** A flat, row-major copy of the values, whatever their dtype. The narrow floats come as a `Float32Array`. */
  value(): JTensorValue<D> {
    return valuesOf('value', this.#snapshot) as JTensorValue<D>;
  }

  #valuesAs<Asked extends DType>(op: string, asked: Asked): JTensorValue<Asked> {
    const { dataType } = this as JTensor;
    if (asked === readableType(dataType)) {
      return valuesOf(op, this.#snapshot) as JTensorValue<Asked>;
    }
    throw new TensorError('DTYPE', `${op}: needs ${asked}, got ${dataType}; value() takes any dtype`);
  }

  /** `value()` for `float32` and the narrow floats. Another dtype throws `DTYPE`, as in the five that follow. */
  floatValue(): Float32Array {
    return this.#valuesAs('floatValue', 'float32');
  }

  /** `value()` for `float64`. */
  doubleValue(): Float64Array {
    return this.#valuesAs('doubleValue', 'float64');
  }

  /** `value()` for `int32`. */
  intValue(): Int32Array {
    return this.#valuesAs('intValue', 'int32');
  }

  /** `value()` for `int64`. */
  longValue(): BigInt64Array {
    return this.#valuesAs('longValue', 'int64');
  }

  /** `value()` for `bool`. */
  booleanValue(): boolean[] {
    return this.#valuesAs('booleanValue', 'bool');
  }

  /** `value()` for `string`. Bytes that are not UTF-8 read as U+FFFD. */
  stringValue(): string[] {
    return this.#valuesAs('stringValue', 'string');
  }

  /** Whether the other is a `JTensor` with the same dtype, shape and bits. So a NaN equals itself, and -0 is not 0. */
  equals(other: unknown): boolean {
    if (typeof other !== 'object' || other === null || !(#snapshot in other)) return false;
    const [a, b] = [this.#snapshot, other.#snapshot];
    return (
      a.dataType === b.dataType &&
      areSame(a.shape, b.shape) &&
      areSame(a.lengths, b.lengths) &&
      areSame(a.bytes, b.bytes)
    );
  }

  /** A new tensor with the same bits. */
  toTensor(): Tensor<D> {
    const op = 'toTensor';
    const { dataType, shape, bytes } = this.#snapshot;
    if (dataType === 'string') return fromStringBytes(op, splitStrings(this.#snapshot), shape) as Tensor<D>;
    return build(op, dataType, shape, (target) => writeElements(op, target, 0, bytes, dataType));
  }

  /** A lossless, versioned form as plain data. `JSON.stringify` calls it. The limit is 400 MB of elements. */
  toJSON(): JTensorJSON {
    return encodeSnapshot(this.#snapshot);
  }

  /** The dtype and the shape: `JTensor float16 [2,3]`. */
  toString(): string {
    return `JTensor ${this.dataType} [${this.shape}]`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

limitArguments(JTensor);
// JSON.stringify passes the key.
limitArguments(JTensor.prototype, { toJSON: 1 });
