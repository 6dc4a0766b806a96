// This side of the calling convention in bindings/embind/exchange.h, for the generated functions.
//
// A call is `begin`, a `put` for each argument, `finish`, and a `take` for each result. No user's code may run
// in between, since a getter could call the library or dispose a tensor. So lists are copied beforehand.
import { checkBoolean, refuse } from './checks.js';
import { FAILURES, LONGEST_LIST, MOST_RESULTS, SCALAR_KINDS } from './constants.generated.js';
import { DTYPES, type DType, codeOf } from './dtypes.js';
import { type ErrorCode, TensorError } from './errors.js';
import { type CoreModule, type EmbindObject, core, heap, readText } from './module.js';

type Creator = 'createTensor' | 'createQuantized' | 'createPointer';

/** An Embind class, with the empty objects of it that wait for a result. */
interface HandleClass<Create extends Creator = Creator> {
  readonly create: Create;
  readonly spares: NativeHandle<Create>[];
}

/** An Embind object, which holds a reference to storage unless it is a spare. */
export interface NativeHandle<Create extends Creator = Creator> {
  readonly object: EmbindObject;
  readonly address: number;
  readonly owner: HandleClass<Create>;
}

export type NativeTensor = NativeHandle<'createTensor'>;
export type NativeQuantized = NativeHandle<'createQuantized'>;
export type NativePointer = NativeHandle<'createPointer'>;

export interface ReturnedTensor {
  readonly dtype: DType;
  readonly shape: number[];
  readonly native: NativeTensor;
}

export const TENSORS: HandleClass<'createTensor'> = { create: 'createTensor', spares: [] };
export const QUANTIZED: HandleClass<'createQuantized'> = { create: 'createQuantized', spares: [] };
export const POINTERS: HandleClass<'createPointer'> = { create: 'createPointer', spares: [] };
const MOST_SPARES = 256;

let op = 'init';
let args: Float64Array;
let written = 0;
let results: Float64Array;
let read = 0;

function fail(code: ErrorCode): never {
  throw new TensorError(code, `${op}: ${readText(results[0])}`);
}

function reserveArguments(count: number): void {
  const address = core(op).reserveArguments(count) || fail('OUT_OF_MEMORY');
  args = new Float64Array(heap(), address, count);
}

/** Call it once the core is attached. */
export function openExchange(): void {
  const address = core(op).resultsAddress();
  results = new Float64Array(heap(), address, MOST_RESULTS);
  // Only a long list of tensors outgrows this.
  reserveArguments(8 * LONGEST_LIST);
}

/** `name` is the operation that failures will name. */
export function begin(name: string): CoreModule {
  op = name;
  written = 0;
  return core(name);
}

export function put(value: number): void {
  if (written === args.length) reserveArguments(2 * written);
  args[written++] = value;
}

export function putBoolean(label: string, value: boolean): void {
  put(checkBoolean(op, label, value) ? 1 : 0);
}

export function putDType(dtype: DType): void {
  put(codeOf(op, dtype));
}

export function putScalar(label: string, value: unknown): void {
  if (typeof value === 'number') {
    put(SCALAR_KINDS.number);
    put(value);
  } else if (typeof value === 'boolean') {
    put(SCALAR_KINDS.boolean);
    put(value ? 1 : 0);
  } else if (typeof value === 'bigint') {
    put(SCALAR_KINDS.bigint);
    put(Number(value));
    put(Number(BigInt.asUintN(32, value)));
    put(Number(BigInt.asUintN(32, value >> 32n)));
  } else {
    refuse(op, label, 'a number, a bigint or a boolean', value);
  }
}

export function putLength(length: number): void {
  if (length > LONGEST_LIST) {
    throw new TensorError('SHAPE', `${op}: a list of ${length} numbers is longer than any shape`);
  }
  put(length);
}

export function putIntegers(items: readonly number[]): void {
  putLength(items.length);
  for (let i = 0; i < items.length; i++) put(items[i]);
}

/** The last arguments are empty handles for the results. They stay among the spares if the call fails. */
export function putSpares(owner: HandleClass, count: number): void {
  const { spares } = owner;
  while (spares.length < count) {
    const object = core(op)[owner.create]() ?? fail('OUT_OF_MEMORY');
    spares.push({ object, address: results[0], owner });
  }
  for (let i = 1; i <= count; i++) put(spares[spares.length - i].address);
}

/** Takes what the binding returned, and throws its failure. */
export function finish(status: number): void {
  if (status !== 0) fail(FAILURES[status - 1]);
  read = 0;
}

export function take(): number {
  return results[read++];
}

export function takeIntegers(): number[] {
  const items = new Array<number>(take());
  for (let i = 0; i < items.length; i++) items[i] = take();
  return items;
}

export function takeHandle<Create extends Creator>(owner: HandleClass<Create>): NativeHandle<Create> {
  return owner.spares.pop()!;
}

export function takeTensor(): ReturnedTensor {
  return { dtype: DTYPES[take()], shape: takeIntegers(), native: takeHandle(TENSORS) };
}

/** Takes back a handle that has been cleared. */
export function recycle(handle: NativeHandle): void {
  const { spares } = handle.owner;
  if (spares.length < MOST_SPARES) spares.push(handle);
  else handle.object.delete();
}
