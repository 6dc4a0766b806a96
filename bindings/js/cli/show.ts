import { scope, type SliceIndex, TensorError } from '../entries/node.js';
import { decode } from '../io/decode.js';
import type { StoredTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { findTensor, select } from '../io/selection.js';
import { Task } from '../io/task.js';
import { quote } from '../io/text.js';
import { parseIndex } from '../tensor/indexing.js';
import * as native from '../tensor/native.generated.js';
import type { Tensor } from '../tensor/tensor.js';
import { findFile } from './input.js';
import { UsageError, warn } from './terminal.js';

const op = 'show';

/** What stands between the brackets in Python, with or without them. */
function readSlice(text: string): SliceIndex[] {
  const inner = text
    .trim()
    .replace(/^\[(.*)\]$/s, '$1')
    .trim();
  const parts = inner === '' ? [] : inner.replace(/,$/, '').split(',');
  const indices = parts
    .map((part) => part.trim())
    .map((part) => (/^[-+]?\d+$/.test(part) ? Number(part) : part === 'None' ? null : part));
  try {
    for (const index of indices) parseIndex(op, index);
  } catch {
    throw new UsageError(`SLICE must be as in Python, such as '0, 2:5' or '..., -1', got ${quote(text)}`);
  }
  return indices;
}

/** The rows that an index of the first axis spans, and the index that picks the same among those. */
function narrowed(
  { shape, format }: StoredTensor,
  first: SliceIndex | undefined,
): [rows: [number, number], first: SliceIndex] | undefined {
  // A vector of blocks cannot be cut just anywhere.
  if (first === undefined || first === null || first === '...' || shape.length <= (format ? 1 : 0))
    return undefined;
  const { kind, start, stop, step } = parseIndex(op, first);
  const fromEnd = (position: number): number => (position < 0 ? position + shape[0] : position);
  if (kind === 'at') return [[fromEnd(start), fromEnd(start) + 1], 0];
  const bound = (position: number): number =>
    Math.min(Math.max(fromEnd(position) + (step < 0 ? 1 : 0), 0), shape[0]);
  const [low, high] = step < 0 ? [bound(stop), bound(start)] : [bound(start), bound(stop)];
  return [[low, Math.max(low, high)], `::${step}`];
}

/** It frees the rows. An error names the shape of the whole. */
function printed(rows: Tensor, indices: readonly SliceIndex[], { shape }: StoredTensor): string {
  try {
    return scope(() =>
      native
        .slice(
          op,
          rows,
          indices.map((index) => parseIndex(op, index)),
        )
        .toString(),
    );
  } catch (error) {
    if (!(error instanceof TensorError)) throw error;
    throw new TensorError(error.code, error.message.replace(`[${rows.shape}]`, `[${shape}]`));
  } finally {
    rows.dispose();
  }
}

export async function show(
  [location, name, slice = '']: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const indices = readSlice(slice);
  const task = new Task(op, { signal });
  const container = await openContainer(await findFile(location, task), task, { wanted: [name] });
  try {
    for (const { text } of container.flaws) warn(text);
    const stored = findTensor(container, name, task);
    const [rows, first] = narrowed(stored, indices[0]) ?? [];
    if (rows) indices[0] = first!;
    const [tensor] = await decode([select(stored, task, { rows })], task);
    process.stdout.write(`${printed(tensor as Tensor, indices, stored)}\n`);
  } finally {
    await container.close();
  }
}
