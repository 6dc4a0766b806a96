// What a conversion makes of each tensor, and which conversions can work at all.
import type { FileFormat } from 'halftensor';
import { quote } from './format.js';

/** The bytes of one value. A block of 32 has a float16 scale. */
export const VALUE_BYTES = {
  float32: 4,
  float16: 2,
  bfloat16: 2,
  float8_e4m3fn: 1,
  float8_e5m2: 1,
  q8_0: 34 / 32,
  q4_0: 18 / 32,
};
export const BLOCK_VALUES = 32;

export type Target = keyof typeof VALUE_BYTES;
export const TARGETS = Object.keys(VALUE_BYTES) as Target[];
const FORMATS = ['safetensors', 'gguf', 'npz', 'npy'] as const;

export interface Conversion {
  /** Absent to leave the floats as they are stored. */
  target?: Target;
  format: FileFormat;
}

export interface TensorEntry {
  name: string;
  /** Its dtype, or the format of its blocks. */
  type: string;
  kind: 'floats' | 'blocks' | 'other' | 'unreadable';
  shape: readonly number[];
  numBytes: number;
  /** Whether it is of the sort that is quantised. */
  isMatrix: boolean;
  /** Whether llama.cpp needs it in the type that it has. */
  isSpared: boolean;
}

export const isBlockFormat = (type: string): type is 'q8_0' | 'q4_0' => type === 'q8_0' || type === 'q4_0';

export const hasWholeBlocks = (shape: readonly number[]): boolean => (shape.at(-1) ?? 1) % BLOCK_VALUES === 0;

const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

export function typeAfter(entry: TensorEntry, { target, format }: Conversion): string {
  const { type, kind, shape } = entry;
  const unchanged = kind === 'blocks' && format !== 'gguf' ? 'float32' : type;
  if (!target || kind === 'other' || (entry.isSpared && format === 'gguf')) return unchanged;
  if (!isBlockFormat(target)) return target;
  const wouldGrow = kind === 'blocks' && entry.numBytes <= sizeOf(shape) * VALUE_BYTES[target];
  return entry.isMatrix && hasWholeBlocks(shape) && !wouldGrow ? target : unchanged;
}

const UNWRITABLE: Record<FileFormat, RegExp> = {
  safetensors: /^(string|q)/,
  gguf: /^(string|bool|uint|float8)/,
  npz: /^(float8|q)/,
  npy: /^(float8|q)/,
};

const utf8 = new TextEncoder();

function flawOf(entry: TensorEntry, conversion: Conversion): string | undefined {
  const { format } = conversion;
  const type = typeAfter(entry, conversion);
  if (UNWRITABLE[format].test(type)) return `is ${type}`;
  if (format === 'safetensors' && entry.name === '__metadata__') return 'has a name that the format reserves';
  if (format !== 'gguf') return undefined;
  if (entry.shape.length > 4) return 'has more than four axes';
  return utf8.encode(entry.name).length > 63 ? 'has a name of over 63 bytes' : undefined;
}

/** Why the format cannot hold one of the tensors, if so. */
export function obstacle(entries: TensorEntry[], conversion: Conversion): string | undefined {
  const entry = entries.find((each) => flawOf(each, conversion));
  return entry && `${quote(entry.name)} ${flawOf(entry, conversion)}`;
}

/** The formats that can hold these tensors, with at least one of them in the target's type. */
export function formatsFor(entries: TensorEntry[], target: Target | undefined): FileFormat[] {
  return FORMATS.filter((format) => {
    const conversion = { target, format };
    const isMeant = (entry: TensorEntry) =>
      !target ||
      (typeAfter(entry, conversion) === target && !(isBlockFormat(target) && entry.type === target));
    return (
      (format !== 'npy' || entries.length === 1) && entries.some(isMeant) && !obstacle(entries, conversion)
    );
  });
}
