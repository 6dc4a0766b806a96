import { refuse } from '../core/checks.js';
import type { DType } from '../core/dtypes.js';
import type { TensorError } from '../core/errors.js';
import { elementCount } from '../core/sizes.js';
import { periodic } from './bytes/chunks.js';
import { type Container, type StoredTensor } from './formats/container.js';
import type { Task } from './task.js';
import { listNames, printable, quote } from './text.js';

/** The rows of a stored tensor that a call wants, and the dtype that it wants them in. */
export interface Selection {
  readonly stored: StoredTensor;
  readonly from: DType;
  readonly to: DType;
  readonly firstRow: number;
  readonly shape: readonly number[];
  /** As stored. */
  readonly numBytes: number;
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

export function select(
  stored: StoredTensor,
  task: Task,
  dtype?: DType,
  rows?: readonly [number, number],
): Selection {
  const { name, dtype: from, shape, numBytes } = stored;
  if (!from) throw unsupportedType(name, stored.typeName, task);
  const to = dtype ?? from;
  if ((from === 'string') !== (to === 'string')) {
    throw task.error('DTYPE', `${quote(name)} is ${from}, which does not convert to ${to}`);
  }
  if (!rows) return { stored, from, to, firstRow: 0, shape, numBytes };

  const [start, stop] = rows;
  const [rowCount, ...rest] = shape;
  if (rowCount === undefined || start < 0 || start > stop || stop > rowCount) {
    throw task.error(
      'INDEX',
      `rows [${start},${stop}] are not within ${quote(name)}, of shape [${shape.join()}]`,
    );
  }
  const rowBytes = numBytes && numBytes / rowCount;
  return {
    stored,
    from,
    to,
    firstRow: start,
    shape: [stop - start, ...rest],
    numBytes: (stop - start) * rowBytes,
  };
}

export function totalBytes(selections: readonly Selection[]): number {
  return selections.reduce((sum, { numBytes }) => sum + numBytes, 0);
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
