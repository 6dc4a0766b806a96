import {
  STORAGE_ARRAYS,
  type StorageOf,
  type TypedArray,
  type ValuesOf,
  readableType,
} from '../../core/arrays.js';
import { refuse } from '../../core/checks.js';
import { TRANSFER_BYTES } from '../../core/constants.generated.js';
import { type DType, type ElementOf, isMorePrecise } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { heap } from '../../core/module.js';
import { lifetimeOf } from '../../lifetime/handle.js';
import { lendArray } from '../../lifetime/lending.js';
import * as native from '../native.generated.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import { OBJECT_BYTES, arrayCount, checkObjectBytes, readElements, toStrings } from '../transfer.js';
import type { Nested } from '../types.js';

type Element = ElementOf<DType>;

function numericType(op: string, tensor: Tensor): Exclude<DType, 'string'> {
  nativeOf(op, tensor);
  if (tensor.dtype !== 'string') return tensor.dtype;
  throw new TensorError('DTYPE', `${op}: needs numbers, got a string tensor [${tensor.shape}]`);
}

function readNumbers(op: string, tensor: Tensor): TypedArray {
  const dtype = readableType(numericType(op, tensor));
  return new STORAGE_ARRAYS[dtype](readElements(op, tensor, 0, tensor.size, dtype).buffer);
}

let transferred: DataView | undefined;

/** One element, converted to a type of 8 bytes. It is valid until the next transfer. */
function copyOne(op: string, tensor: Tensor, position: number, as: DType): DataView {
  const address = native.copyOut(op, tensor, position, 1, as);
  return (transferred ??= new DataView(heap(), address, 8));
}

function readOne(op: string, tensor: Tensor, position: number): Element {
  const { dtype } = tensor;
  if (dtype === 'string') return toStrings(op, tensor, position, 1)[0];
  if (dtype === 'int64') return copyOne(op, tensor, position, dtype).getBigInt64(0, true);
  if (dtype === 'uint64') return copyOne(op, tensor, position, dtype).getBigUint64(0, true);
  const value = copyOne(op, tensor, position, 'float64').getFloat64(0, true);
  return dtype === 'bool' ? value !== 0 : value;
}

/** Gives a function that reads the next row. Numbers have arrays and a loop to themselves, which engines keep fast. */
function rowReader(op: string, tensor: Tensor): (length: number) => Element[] {
  const { dtype, size } = tensor;
  let position = 0;
  if (dtype === 'string' || dtype === 'bool' || isMorePrecise(dtype, 'float64')) {
    const flat = dtype === 'string' ? toStrings(op, tensor) : readNumbers(op, tensor);
    return (length) => {
      const row = new Array<Element>(length);
      for (let i = 0; i < length; i++) row[i] = dtype === 'bool' ? flat[position++] !== 0 : flat[position++];
      return row;
    };
  }
  let piece: Float64Array = new Float64Array(0);
  let used = 0;
  return (length) => {
    const row = new Array<number>(length);
    for (let done = 0; done < length;) {
      if (used === piece.length) {
        const count = Math.min(size - position, TRANSFER_BYTES / 8);
        piece = new Float64Array(heap(), native.copyOut(op, tensor, position, count, 'float64'), count);
        position += count;
        used = 0;
      }
      const count = Math.min(length - done, piece.length - used);
      copyNumbers(piece, used, row, done, count);
      used += count;
      done += count;
    }
    return row;
  };
}

function copyNumbers(from: Float64Array, start: number, to: number[], at: number, count: number): void {
  // The mask spares each index a check for overflow.
  for (let i = 0; i < count; i++) to[(at + i) | 0] = from[(start + i) | 0];
}

function nest(
  shape: readonly number[],
  axis: number,
  readRow: (length: number) => Element[],
): Nested<Element> {
  if (axis === shape.length - 1) return readRow(shape[axis]);
  // Pushing would leave room for 17 items in even the shortest row.
  const rows = Array<Nested<Element>>(shape[axis]);
  for (let i = 0; i < rows.length; i++) rows[i] = nest(shape, axis + 1, readRow);
  return rows;
}

/** Reading elements. All but `view` make copies. */
class ReadMethods {
  /** The values as nested arrays, or the value itself at rank 0. They may take up to 800 MB, or 100 million numbers. */
  toArray<D extends DType>(this: Tensor<D>): Nested<ElementOf<D>> {
    const op = 'toArray';
    nativeOf(op, this);
    const { shape, dtype, size } = this;
    const bytesEach = isMorePrecise(dtype, 'float64') ? OBJECT_BYTES.bigint : OBJECT_BYTES.number;
    checkObjectBytes(op, size * bytesEach + arrayCount(shape) * OBJECT_BYTES.array, shape);
    return (shape.length === 0 ? readOne(op, this, 0) : nest(shape, 0, rowReader(op, this))) as Nested<
      ElementOf<D>
    >;
  }

  /** The value of a tensor that has exactly one. */
  item<D extends DType>(this: Tensor<D>): ElementOf<D> {
    nativeOf('item', this);
    if (this.size !== 1)
      throw new TensorError('SHAPE', `item: needs exactly one element, got [${this.shape}]`);
    return readOne('item', this, 0) as ElementOf<D>;
  }

  /** The values, flat and row-major: a `Float32Array` for the narrow floats, and 0 or 1 in a `Uint8Array` for `bool`. */
  toTypedArray<D extends DType>(this: Tensor<D>): ValuesOf<D> {
    return readNumbers('toTypedArray', this) as ValuesOf<D>;
  }

  /** The elements as stored: row-major and little-endian. */
  toBytes(this: Tensor): Uint8Array<ArrayBuffer> {
    const dtype = numericType('toBytes', this);
    return readElements('toBytes', this, 0, this.size, dtype);
  }

  /** One element as a number, which must hold it exactly. It takes a coordinate for each axis; a negative one counts from the end. */
  getFloat(this: Tensor, ...coordinates: number[]): number {
    const op = 'getFloat';
    const position = native.positionOf(op, this, coordinates);
    const value = copyOne(op, this, position, 'float64').getFloat64(0, true);
    if (!isMorePrecise(this.dtype, 'float64')) return value;
    const exact = readOne(op, this, position);
    if (BigInt(value) === exact) return value;
    throw new TensorError('DTYPE', `${op}: no number equals the ${this.dtype} ${exact}; use getObject()`);
  }

  /** One element of any dtype. */
  getObject<D extends DType>(this: Tensor<D>, ...coordinates: number[]): ElementOf<D> {
    return readOne('getObject', this, native.positionOf('getObject', this, coordinates)) as ElementOf<D>;
  }

  /**
   * A writable typed array over a contiguous tensor's own memory, with the narrow floats as bits. For `float16`,
   * pass `Float16Array` where the runtime has it.
   *
   * It stays valid while the heap grows, and garbage collection never frees its storage. It must not be used
   * after the storage is disposed, which nothing can check.
   */
  view<D extends DType>(this: Tensor<D>): StorageOf<D>;
  view<T extends ArrayBufferView>(
    this: Tensor,
    Type: { new (length: number): unknown; readonly prototype: T },
  ): T;
  view(this: Tensor, asked?: unknown): ArrayBufferView {
    const op = 'view';
    const dtype = numericType(op, this);
    const choices = [
      STORAGE_ARRAYS[dtype],
      ...(dtype === 'float16' && 'Float16Array' in globalThis ? [Float16Array] : []),
    ];
    // By name, since the caller's may belong to another realm.
    const name = typeof asked === 'function' && asked.name;
    const Type =
      choices.find((choice) => asked === undefined || choice.name === name) ??
      refuse(
        op,
        `the array type for ${dtype}`,
        choices.map((choice) => choice.name).join(' or '),
        name || asked,
      );
    native.expose(op, this);
    return lendArray<ArrayBufferView>(lifetimeOf(this)!, Type, native.address(op, this), this.size);
  }
}

addMethods(ReadMethods, { getFloat: Infinity, getObject: Infinity });
declare module '../tensor.js' {
  interface Tensor extends ReadMethods {}
}
