import { checkOptions, describe, parseByteSize, refuse, tagOf } from '../core/checks.js';

/**
 * Where the binary comes from: a URL or, in Node, a path; its bytes; a response that holds them; or the
 * `WebAssembly.Module` compiled from them, which is spelt out here since Node's types lack it.
 * A URL or path that ends in `/` is a folder with both of the package's binaries, and the better one is used.
 */
export type WasmSource =
  | string
  | URL
  | Response
  | ArrayBuffer
  | ArrayBufferView
  | { readonly [Symbol.toStringTag]?: 'WebAssembly.Module' };

/** Options of `init`. */
export interface InitOptions {
  /**
   * How many threads compute, the caller included, from 1 to 64. By default there is one for each core, at most
   * 8, and workers join when they are ready. Given a number, `init` waits up to 5 seconds for them.
   * Where workers cannot start or share memory there is one thread, and no error.
   */
  threads?: number;
  /** A cap on live tensor data, in bytes or as text such as `'512m'`. By default only the heap limits it. */
  maxBytes?: number | string;
  /** Overrides where the binary comes from. */
  wasm?: WasmSource;
}

/** @internal */
export type CompiledModule = WebAssembly.Module & { readonly [Symbol.toStringTag]: 'WebAssembly.Module' };

/**
 * Checked options, with a URL as its text so that two calls can be compared.
 * @internal
 */
export interface Settings {
  threads: number | undefined;
  maxBytes: number | undefined;
  wasm: string | Response | ArrayBuffer | ArrayBufferView | CompiledModule | undefined;
}

const MAX_THREADS = 64;

function readThreads(value: number): number {
  const isValid = Number.isInteger(value) && value >= 1 && value <= MAX_THREADS;
  return isValid ? value : refuse('init', 'threads', `an integer from 1 to ${MAX_THREADS}`, value);
}

function readMaxBytes(value: number | string): number {
  return parseByteSize('init', value) || refuse('init', 'maxBytes', 'above 0', value);
}

function readWasm(value: WasmSource): Settings['wasm'] {
  const tag = tagOf(value);
  if (tag === 'URL') return (value as URL).href;
  if (
    ['String', 'Response', 'ArrayBuffer', 'WebAssembly.Module'].includes(tag) ||
    ArrayBuffer.isView(value)
  ) {
    return value as Settings['wasm'];
  }
  return refuse('init', 'wasm', 'a URL, a path, a Response, bytes or a WebAssembly.Module', value);
}

/** @internal */
export function readOptions(options: InitOptions | undefined): Settings {
  checkOptions('init', options, ['threads', 'maxBytes', 'wasm']);
  const { threads, maxBytes, wasm } = options ?? {};
  return {
    threads: threads === undefined ? undefined : readThreads(threads),
    maxBytes: maxBytes === undefined ? undefined : readMaxBytes(maxBytes),
    wasm: wasm === undefined ? undefined : readWasm(wasm),
  };
}

/**
 * Describes a setting of the first call that a later call asks to change.
 * @internal
 */
export function findConflict(first: Settings, later: Settings): string | undefined {
  const names = Object.keys(later) as (keyof Settings)[];
  const name = names.find((key) => later[key] !== undefined && later[key] !== first[key]);
  if (!name) return undefined;
  const before = first[name] === undefined ? 'left out' : describe(first[name]);
  return `${name} ${before}, so it cannot become ${describe(later[name])}`;
}
