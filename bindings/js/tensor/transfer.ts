// Moves elements between the heap and JavaScript.
import { newBytes } from '../core/arrays.js';
import { TRANSFER_BYTES } from '../core/constants.generated.js';
import { type DType, byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { heapBytes } from '../core/module.js';
import { transferAddress } from '../core/native.generated.js';
import * as native from './native.generated.js';
import { type Tensor, nativeOf } from './tensor.js';

/** Engines copy shared memory by words only if source and target agree in this alignment. */
export const WORD = 8;

/** An engine ends the process when its own heap fills, and V8's arrays end just below 2^27 items of 8 bytes. */
const MOST_OBJECT_BYTES = 800_000_000;

/** What V8 takes for each, roughly, with its slot in an array. A string passes through a `Uint8Array`. */
export const OBJECT_BYTES = { number: 8, bigint: 32, array: 56, string: 160 };

/** How many arrays hold the elements of a shape, when they are nested. */
export function arrayCount(shape: readonly number[]): number {
  return shape.reduceRight((inner, length) => 1 + length * inner, 0);
}

export function checkObjectBytes(op: string, bytes: number, shape: readonly number[]): void {
  if (bytes <= MOST_OBJECT_BYTES) return;
  throw new TensorError(
    'OUT_OF_MEMORY',
    `${op}: [${shape}] takes about ${bytes} bytes as JavaScript values; the limit is ${MOST_OBJECT_BYTES}`,
  );
}

/** The same for numbers or booleans. */
export function checkItemCount(op: string, count: number, shape: readonly number[]): void {
  checkObjectBytes(op, count * OBJECT_BYTES.number, shape);
}

/** The elements are not initialised. */
export function allocate<D extends DType>(
  op: string,
  dtype: D,
  shape: readonly number[],
  textBytes = 0,
): Tensor<D> {
  return native.allocate(op, dtype, shape, textBytes);
}

/** A new row-major tensor, converted as by `to` with no options. */
export function copyAs<D extends DType>(op: string, source: Tensor, dtype: D): Tensor<D> {
  return native.convert(op, source, dtype, false, false);
}

/** Allocates, and gives the tensor once `fill` has succeeded. */
export function build<D extends DType>(
  op: string,
  dtype: D,
  shape: readonly number[],
  fill: (target: Tensor<D>) => void,
): Tensor<D> {
  const target = allocate(op, dtype, shape);
  try {
    fill(target);
    return target;
  } catch (error) {
    target.dispose();
    throw error;
  }
}

/** A contiguous tensor's bytes, in place. They must not reach users. */
export function storageBytes(op: string, tensor: Tensor): Uint8Array {
  return heapBytes(native.address(op, tensor), tensor.size * byteSize(tensor.dtype));
}

function liesAsStored(
  op: string,
  tensor: Tensor,
  dtype: DType,
  bytes: Uint8Array,
  start: number,
): Uint8Array | undefined {
  // A bool's byte may be any number outside, and must become 0 or 1.
  if (dtype !== tensor.dtype || dtype === 'bool' || !native.isContiguous(op, tensor)) return undefined;
  const stored = storageBytes(op, tensor)
    .subarray(start * byteSize(dtype))
    .subarray(0, bytes.length);
  return stored.length === bytes.length && (stored.byteOffset - bytes.byteOffset) % WORD === 0
    ? stored
    : undefined;
}

interface Reading {
  /** The elements are big-endian. */
  swapBytes?: boolean;
  /** They are JavaScript numbers, so an integer that does not fit is refused. */
  asNumbers?: boolean;
}

/** Converts `bytes`, which hold elements of `from`, to the row-major positions from `start` on. */
export function writeElements(
  op: string,
  target: Tensor,
  start: number,
  bytes: Uint8Array,
  from: DType,
  { swapBytes = false, asNumbers = false }: Reading = {},
): void {
  native.requireWritable(op, target);
  const stored = swapBytes ? undefined : liesAsStored(op, target, from, bytes, start);
  if (stored) return stored.set(bytes);

  const size = byteSize(from);
  const address = transferAddress(op) + (bytes.byteOffset % WORD);
  const buffer = heapBytes(address, TRANSFER_BYTES);
  for (let done = 0; done < bytes.length; done += TRANSFER_BYTES) {
    const piece = bytes.subarray(done, done + TRANSFER_BYTES);
    buffer.set(piece);
    native.copyIn(op, target, start + done / size, piece.length / size, from, address, swapBytes, asNumbers);
  }
}

/** Fills `bytes`, which are outside the heap, with the elements from row-major position `start` on. */
export function readInto(op: string, source: Tensor, start: number, bytes: Uint8Array, as: DType): void {
  const stored = liesAsStored(op, source, as, bytes, start);
  if (stored) return bytes.set(stored);

  const size = byteSize(as);
  for (let done = 0; done < bytes.length; done += TRANSFER_BYTES) {
    const length = Math.min(bytes.length - done, TRANSFER_BYTES);
    bytes.set(heapBytes(native.copyOut(op, source, start + done / size, length / size, as), length), done);
  }
}

/** An unshared copy of `count` elements, converted. */
export function readElements(
  op: string,
  source: Tensor,
  start: number,
  count: number,
  as: DType,
): Uint8Array<ArrayBuffer> {
  nativeOf(op, source);
  const bytes = newBytes(op, count * byteSize(as));
  readInto(op, source, start, bytes, as);
  return bytes;
}

/** There is one item for each element of the shape. */
export function fromStringBytes(
  op: string,
  items: readonly Uint8Array[],
  shape: readonly number[],
): Tensor<'string'> {
  const textBytes = items.reduce((sum, { length }) => sum + length, 0);
  const tensor = allocate(op, 'string', shape, textBytes);
  if (items.length === 0) return tensor;
  // Each element is an address and a length, and the text follows the elements.
  const { buffer, byteOffset, byteLength } = storageBytes(op, tensor);
  const elements = new Uint32Array(buffer, byteOffset, 2 * items.length);
  const text = heapBytes(byteOffset + byteLength, textBytes);
  let end = 0;
  items.forEach((item, i) => {
    text.set(item, end);
    elements[2 * i] = text.byteOffset + end;
    elements[2 * i + 1] = item.length;
    end += item.length;
  });
  return tensor;
}

/** Unshared copies of string elements, in row-major order. */
export function toStringBytes(op: string, tensor: Tensor, start = 0, count = tensor.size): Uint8Array[] {
  checkObjectBytes(op, count * OBJECT_BYTES.string, tensor.shape);
  const elements = new Uint32Array(readElements(op, tensor, start, count, 'string').buffer);
  let textBytes = 0;
  for (let i = 0; i < count; i++) textBytes += elements[2 * i + 1];
  const text = newBytes(op, textBytes);
  let end = 0;
  return Array.from({ length: count }, (_, i) => {
    text.set(heapBytes(elements[2 * i], elements[2 * i + 1]), end);
    return text.subarray(end, (end += elements[2 * i + 1]));
  });
}

/** The same as text, with U+FFFD for bytes that are not UTF-8. */
export function toStrings(op: string, tensor: Tensor, start?: number, count?: number): string[] {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return toStringBytes(op, tensor, start, count).map((bytes) => decoder.decode(bytes));
}
