import type { BlockFormat } from '../../core/blocks.generated.js';
import type { DType } from '../../core/dtypes.js';
import type { Input } from '../bytes/input.js';
import type { Outflow } from '../bytes/outflow.js';
import type { Chunks } from '../bytes/source.js';
import type { FileProperty } from '../properties.js';
import type { FileEntry, FileFormat } from '../types.js';

/** The name of a tensor that has none of its own, as NumPy gives it. */
export const DEFAULT_NAME = 'arr_0';

/** The most that a safetensors header may take, and so too a GGUF header, a shard index and a ZIP directory. */
export const MAX_HEADER_BYTES = 100_000_000;

/** Each string passes through the JavaScript heap, whose end is a crash rather than an error. */
export const MAX_STRINGS = 5_000_000;

/** NumPy's limit. A tensor's own is lower, but one beyond it can still be listed. */
export const MAX_RANK = 64;

/** Where a tensor's bytes are in a file, and how they are laid out. */
export interface StoredTensor {
  readonly name: string;
  /** `null` for a type that we lack, and `float32` for blocks. */
  readonly dtype: DType | null;
  /** Set if it is stored in blocks. */
  readonly format?: BlockFormat;
  /** The name of the dtype or the format, or what users would call the type that we lack. */
  readonly typeName: string;
  readonly shape: readonly number[];
  readonly input: Input;
  readonly offset: number;
  readonly numBytes: number;
  /** The first index varies fastest. */
  readonly fortran?: boolean;
  readonly bigEndian?: boolean;
  /** A string tensor holds four-byte code points, not bytes. */
  readonly utf32?: boolean;
}

/** Something odd in a file that does not change the values of its tensors. */
export interface Flaw {
  /** A sentence that starts with the file's name. */
  readonly text: string;
  /** It is content that is not read, which a copy made from the tensors would lack. */
  readonly isUnread: boolean;
}

/** An open file. */
export interface Container {
  readonly format: FileFormat;
  readonly label: string;
  readonly metadata: Record<string, string>;
  /** Only GGUF has them. */
  readonly properties?: Map<string, FileProperty>;
  /** In the order in which they are cheapest to read. */
  readonly tensors: ReadonlyMap<string, StoredTensor>;
  readonly headerBytes: number;
  readonly flaws: readonly Flaw[];
  close(): Promise<void>;
}

/** A tensor on its way to a file. */
export type OutgoingTensor = { readonly name: string; readonly shape: readonly number[] } & (
  | {
      readonly typeName: string;
      readonly numBytes: number;
      /** Row-major, little-endian. */ chunks(): Chunks;
    }
  | { readonly typeName: 'string'; readonly strings: readonly Uint8Array[] }
);

/** The bytes of a file, and how many they will be. */
export interface Encoded extends Outflow {
  readonly size: number;
}

export function isShape(value: unknown): value is number[] {
  return (
    Array.isArray(value) &&
    value.length <= MAX_RANK &&
    value.every((size) => Number.isSafeInteger(size) && size >= 0 && !Object.is(size, -0))
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function flawOf(input: Input, text: string, { isUnread = false } = {}): Flaw {
  return { text: `${input.label} ${text}`, isUnread };
}

export function warningsOf({ flaws }: Container): readonly string[] {
  return flaws.map(({ text }) => text);
}

export function entryOf({ dtype, format, typeName, shape: sizes, numBytes }: StoredTensor): FileEntry {
  const shape = Object.freeze([...sizes]);
  if (!dtype) return { dtype: typeName, shape, numBytes, unsupported: true };
  return format ? { dtype, format, shape, numBytes } : { dtype, shape, numBytes };
}
