// Typed arrays over the heap that users hold.
import type { ArrayType } from '../core/arrays.js';
import { heap } from '../core/module.js';
import type { Lifetime } from './lifetime.js';

const lentBuffers = new WeakSet<ArrayBufferLike>();
const lenders = new WeakMap<ArrayBufferView, Lifetime>();

/** The caller has marked the storage as exposed. */
export function lendArray<T extends ArrayBufferView>(
  lender: Lifetime,
  Type: ArrayType<T>,
  address: number,
  length: number,
): T {
  const array = new Type(heap(), address, length);
  lentBuffers.add(array.buffer);
  lenders.set(array, lender);
  lender.lend(address, address + array.byteLength);
  return array;
}

/** Whether the value is such an array, or one derived from it. */
export function isOverHeap(value: unknown): value is ArrayBufferView {
  return ArrayBuffer.isView(value) && lentBuffers.has(value.buffer);
}

/** The members of a scope that such an array needs. One that was derived is known only by its addresses. */
export function lendersOf(array: ArrayBufferView, members: Lifetime[]): Lifetime[] {
  const lender = lenders.get(array);
  if (lender?.native) return lender.belongsTo(members) ? [lender] : [];
  const { byteOffset, byteLength } = array;
  return members.filter(
    ({ lent }) => lent && lent.start <= byteOffset && byteOffset + byteLength <= lent.end,
  );
}
