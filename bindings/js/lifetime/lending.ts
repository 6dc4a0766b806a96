// Typed arrays over the heap that users hold.
import type { ArrayType } from '../core/arrays.js';
import { heap } from '../core/native.js';
import type { Lifetime } from './lifetime.js';

const lentBuffers = new WeakSet<ArrayBufferLike>();

/** The caller has marked the storage as exposed. */
export function lendArray<T extends ArrayBufferView>(
  lender: Lifetime,
  Type: ArrayType<T>,
  address: number,
  length: number,
): T {
  const array = new Type(heap(), address, length);
  lentBuffers.add(array.buffer);
  lender.lend(address, address + array.byteLength);
  return array;
}

/** Whether the value is such an array, or one derived from it. */
export function isOverHeap(value: unknown): value is ArrayBufferView {
  return ArrayBuffer.isView(value) && lentBuffers.has(value.buffer);
}
