// The loaded core and its heap.
import { TensorError } from './errors.js';

/** Bindings by name. Only the generated functions call them, since they take and give through the exchange. */
export type Bindings = Readonly<Record<string, () => number>>;

/** An object of an Embind class. */
export type EmbindObject = Bindings & { delete(): void };

/** What bindings/embind/module.cpp registers. */
export type CoreModule = Bindings & {
  resultsAddress(): number;
  reserveArguments(count: number): number;
  createTensor(): EmbindObject | null;
  createQuantized(): EmbindObject | null;
  createPointer(): EmbindObject | null;
};

let module: CoreModule | undefined;
let memory: WebAssembly.Memory;

export function attachCore(loaded: CoreModule, shared: WebAssembly.Memory): void {
  module = loaded;
  memory = shared;
}

export function core(op: string): CoreModule {
  if (module) return module;
  throw new TensorError('INIT', `${op}: the library is not loaded yet; await init() first`);
}

/** The heap as it is now. Each growth gives a longer buffer, and the earlier ones stay valid. */
export function heap(): ArrayBufferLike {
  return memory.buffer;
}

export function heapBytes(address: number, length: number): Uint8Array {
  return new Uint8Array(memory.buffer, address, length);
}

/** A C string of the core's, all of which are short and ASCII. */
export function readText(address: number): string {
  const bytes = heapBytes(address, 4096);
  return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
}
