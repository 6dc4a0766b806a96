// How the core is found and started, which differs between the package's entries. Each brings its own host.
import type { CoreModule } from '../core/module.js';

export type BinaryName = 'halftensor.wasm' | 'halftensor-relaxed.wasm';

/** The part of a web or Node worker that the loader touches. */
export interface PoolWorker {
  onerror?: ((event: ErrorEvent) => void) | null;
  terminate(): unknown;
  unref?(): void;
}

/** The Embind module, with the Emscripten internals that workers.ts needs. */
export type LoadedCore = CoreModule & {
  PThread: {
    unusedWorkers: PoolWorker[];
    loadWasmModuleToWorker(worker: PoolWorker): Promise<unknown>;
  };
};

/** The function that Emscripten's glue exports. */
export type CreateCore = (overrides: {
  wasmMemory: WebAssembly.Memory;
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}) => Promise<LoadedCore>;

export interface Host {
  createCore: CreateCore;
  /** Where this entry keeps a binary, or its bytes. */
  locate(name: BinaryName): string | Uint8Array;
  read(location: string): Promise<Response | Uint8Array>;
  /** How many cores there are, or 0 if a worker could not share the heap. */
  sharingCores(): number;
  /** A worker that runs the glue, marked so that the glue knows it for a pthread. */
  createWorker(): PoolWorker;
}

let chosen: Host | undefined;

/** For a host that needs files beside it. It gives way to any other, whichever is imported first. */
export function offerHost(host: Host): void {
  chosen ??= host;
}

export function useHost(host: Host): void {
  chosen = host;
}

/** Every entry has given one before it exports `init`. */
export const currentHost = (): Host => chosen!;
