// What crosses to the core beside a call's own arguments. It mirrors bindings/embind/exchange.h.
//
// Users' getters may call the library or dispose a tensor. So an operation first reads and checks all of its
// arguments, and only then fetches native handles, writes here and calls the core.
import { refuse } from './checks.js';
import { DTYPES, type DType } from './dtypes.js';
import { type ErrorCode, TensorError } from './errors.js';
import type { NativeHandle, NativeTensor } from './module.js';
import { core, heap, readText } from './native.js';

const LONGEST_LIST = 512;
export const STAGING_BYTES = 256 << 10;

// Positions, in doubles.
const STATUS = 0;
const SPARE = 1;
const DTYPE = 2;
const RANK = 3;
const SCALARS = 36;
const SCALAR_FIELDS = 3;
const LISTS = SCALARS + 2 * SCALAR_FIELDS;
const END = LISTS + 2 * (1 + LONGEST_LIST);

const ERROR_CODES: readonly ErrorCode[] = [
  'ARGUMENT',
  'SHAPE',
  'DTYPE',
  'INDEX',
  'DISPOSED',
  'OUT_OF_MEMORY',
];
const SCALAR_KINDS = ['number', 'bigint', 'boolean'];

let numbers: Float64Array;
let words: BigUint64Array;

/** Call it once the core is attached. */
export function openExchange(): void {
  const address = core('init').exchangeAddress();
  numbers = new Float64Array(heap(), address, END);
  words = new BigUint64Array(heap(), address, END);
}

/** Passes on the result of a call to the core, or throws its failure. */
export function checked<T>(op: string, result: T): NonNullable<T> {
  const status = numbers[STATUS];
  if (status === 0) return result!;
  numbers[STATUS] = 0;
  throw new TensorError(ERROR_CODES[status - 1], `${op}: ${readText(core(op).errorAddress())}`);
}

/** Disposed tensors' handles, which the core fills again. */
const spares: NativeHandle[] = [];

export function deleteNative(native: NativeHandle): void {
  const position = native.retire?.() ?? -1;
  if (position < 0) native.delete();
  else spares[position] = native;
}

/** The handle of the tensor that a call has just given, or its failure. */
export function returnedTensor(op: string, native: NativeTensor | null): NativeTensor {
  return checked(op, native) ?? (spares[numbers[SPARE]] as NativeTensor);
}

function readCounted(position: number): number[] {
  const items = [];
  for (let i = 1; i <= numbers[position]; i++) items.push(numbers[position + i]);
  return items;
}

export function returnedDType(): DType {
  return DTYPES[numbers[DTYPE]];
}

export function returnedShape(): number[] {
  return readCounted(RANK);
}

export function returnedList(): number[] {
  return readCounted(LISTS);
}

/** Takes integers that have been checked. */
export function passList(op: string, items: readonly number[], slot = 0): void {
  core(op);
  if (items.length > LONGEST_LIST) {
    throw new TensorError('SHAPE', `${op}: a list of ${items.length} numbers is longer than any shape`);
  }
  const position = LISTS + slot * (1 + LONGEST_LIST);
  numbers[position] = items.length;
  for (let i = 0; i < items.length; i++) numbers[position + 1 + i] = items[i];
}

export function passScalar(op: string, name: string, value: unknown, slot = 0): void {
  core(op);
  const kind = SCALAR_KINDS.indexOf(typeof value);
  if (kind < 0) refuse(op, name, 'a number, a bigint or a boolean', value);
  const position = SCALARS + slot * SCALAR_FIELDS;
  numbers[position] = Number(value);
  if (typeof value === 'bigint') words[position + 1] = value;
  numbers[position + 2] = kind;
}
