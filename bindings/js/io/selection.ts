import { BLOCK_FORMATS, type BlockFormat, type QuantizeFormat } from '../core/blocks.generated.js';
import { checkChoice, refuse } from '../core/checks.js';
import { byteSize, type DType, isFloat } from '../core/dtypes.js';
import type { TensorError } from '../core/errors.js';
import { elementCount } from '../core/sizes.js';
import { QUANTIZE_FORMATS } from '../tensor/blocks.js';
import { swappedBlocks } from './block-order.js';
import { periodic, wholeItems } from './bytes/chunks.js';
import { type Container, type StoredTensor } from './formats/container.js';
import type { Task } from './task.js';
import { listNames, printable, quote } from './text.js';

/** The rows of a stored tensor that a call wants, and the type that it wants them in. */
export interface Selection {
  readonly stored: StoredTensor;
  readonly from: DType;
  readonly to: DType;
  /** Set if the result is a `QuantizedTensor`, and `to` does not count. */
  readonly format?: BlockFormat;
  readonly firstRow: number;
  readonly shape: readonly number[];
  /** As stored. */
  readonly numBytes: number;
}

/** What a call asks of a stored tensor. */
export interface Request {
  readonly dtype?: DType;
  readonly rows?: readonly [number, number];
  readonly quantize?: 'keep' | QuantizeFormat;
}

export function findTensor(container: Container, name: string, task: Task): StoredTensor {
  const stored = container.tensors.get(name);
  if (stored) return stored;
  const names = [...container.tensors.keys()];
  // Checkpoints often prefix every name with the model's.
  const similar = names.filter((other) => other.endsWith(name) || name.endsWith(other));
  const hint = similar.length > 0 ? `similar: ${listNames(similar)}` : `it holds ${listNames(names)}`;
  throw task.error('ARGUMENT', `${container.label} has no tensor ${quote(name)}; ${hint}`);
}

export function unsupportedType(name: string, typeName: string, task: Task): TensorError {
  return task.error('DTYPE', `${quote(name)} is ${printable(typeName)}, which halftensor cannot read`);
}

export function checkName(name: unknown, task: Task): string {
  return typeof name === 'string' ? name : refuse(task.op, 'a name', 'a string', name);
}

export function checkRows(rows: unknown, task: Task): readonly [number, number] | undefined {
  if (rows === undefined) return undefined;
  const bounds: unknown[] = Array.isArray(rows) && rows.length === 2 ? [rows[0], rows[1]] : [undefined];
  if (bounds.every(Number.isInteger)) return bounds as [number, number];
  return refuse(task.op, 'rows', 'two integers, [start, stop]', rows);
}

export function checkQuantize(quantize: unknown, task: Task): Request['quantize'] {
  const choices = ['keep', ...QUANTIZE_FORMATS] as const;
  return quantize === undefined ? undefined : choices[checkChoice(task.op, 'quantize', quantize, choices)];
}

export function isFloatMatrix({ dtype, shape }: StoredTensor): boolean {
  return dtype !== null && isFloat(dtype) && shape.length === 2;
}

export function hasWholeBlocks({ shape }: StoredTensor, format: BlockFormat): boolean {
  return shape.at(-1)! % BLOCK_FORMATS[format].values === 0;
}

function formatFor(stored: StoredTensor, quantize: Request['quantize']): BlockFormat | undefined {
  if (!quantize) return undefined;
  if (stored.format || quantize === 'keep') return stored.format;
  return isFloatMatrix(stored) && hasWholeBlocks(stored, quantize) ? quantize : undefined;
}

export function select(stored: StoredTensor, task: Task, { dtype, rows, quantize }: Request = {}): Selection {
  const { name, dtype: from, shape, numBytes } = stored;
  if (!from) throw unsupportedType(name, stored.typeName, task);
  const to = dtype ?? from;
  if ((from === 'string') !== (to === 'string')) {
    throw task.error('DTYPE', `${quote(name)} is ${stored.typeName}, which does not convert to ${to}`);
  }
  const whole = { stored, from, to, format: formatFor(stored, quantize), firstRow: 0, shape, numBytes };
  if (!rows) return whole;

  const [start, stop] = rows;
  const [rowCount, ...rest] = shape;
  const refuseRows = (problem: string): Error => task.error('INDEX', `rows [${start},${stop}] ${problem}`);
  if (rowCount === undefined || start < 0 || start > stop || stop > rowCount) {
    throw refuseRows(`are not within ${quote(name)}, of shape [${shape.join()}]`);
  }
  const step = stored.format && rest.length === 0 ? BLOCK_FORMATS[stored.format].values : 1;
  if (start % step !== 0 || stop % step !== 0) {
    throw refuseRows(`would cut the vector ${quote(name)} within a block of ${step}`);
  }
  const rowBytes = numBytes && numBytes / rowCount;
  return { ...whole, firstRow: start, shape: [stop - start, ...rest], numBytes: (stop - start) * rowBytes };
}

export function totalBytes(parts: readonly { numBytes: number }[]): number {
  return parts.reduce((sum, { numBytes }) => sum + numBytes, 0);
}

/** Where the selected bytes start, if the selection is one run. */
export function startOf({ stored, firstRow }: Selection): number {
  const rowStride = stored.numBytes / (stored.fortran ? elementCount(stored.shape) : stored.shape[0]!);
  return stored.offset + (firstRow && firstRow * rowStride);
}

/** The selected bytes, in the file's own order. */
export async function* selectedChunks(selection: Selection, task: Task): AsyncGenerator<Uint8Array> {
  const { stored, numBytes } = selection;
  const { input } = stored;
  if (numBytes === 0) return;
  const start = startOf(selection);
  if (!stored.fortran || numBytes === stored.numBytes)
    return yield* input.chunks(start, start + numBytes, task);

  // In Fortran order, some rows are a run of every column.
  const columns = elementCount(stored.shape.slice(1));
  const [run, period] = [numBytes / columns, stored.numBytes / columns];
  if (period - run <= input.source.seekCost) {
    return yield* periodic(input.chunks(start, start + (columns - 1) * period + run, task), run, period);
  }
  for (let position = start, column = 0; column < columns; column++, position += period) {
    yield* input.chunks(position, position + run, task);
  }
}

/** The least that can be decoded by itself: a block, or one element. */
export function unitOf({ stored, from }: Selection): { values: number; bytes: number } {
  return stored.format ? BLOCK_FORMATS[stored.format] : { values: 1, bytes: byteSize(from) };
}

/** The selected bytes, counted as progress once they have been used. */
export function countedChunks(selection: Selection, task: Task): AsyncGenerator<Uint8Array> {
  return task.counting(selectedChunks(selection, task));
}

/** The same in whole units. Blocks come little-endian, and elements as they are stored. */
export function wholeUnits(selection: Selection, task: Task): AsyncGenerator<Uint8Array> {
  const { format, bigEndian } = selection.stored;
  const chunks = wholeItems(countedChunks(selection, task), unitOf(selection).bytes);
  return format && bigEndian ? swappedBlocks(chunks, format) : chunks;
}
