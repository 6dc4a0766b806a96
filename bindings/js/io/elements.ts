// Streams a selection to a tensor of plain elements.
import { decodeBlocks } from '../tensor/blocks.js';
import type { Tensor } from '../tensor/tensor.js';
import { allocate, storageBytes, writeElements } from '../tensor/transfer.js';
import { CHUNK_BYTES } from './bytes/source.js';
import { select, type Selection, startOf, unitOf, wholeUnits } from './selection.js';
import type { Task } from './task.js';

/** Every band of rows is a pass over a Fortran-ordered array, so bands are large. */
const MOST_BAND_BYTES = 2 ** 25;
const LEAST_BANDS = 8;

/** How many values a chunk of `wholeUnits` holds. */
export function countValues(chunk: Uint8Array, selection: Selection): number {
  const { values, bytes } = unitOf(selection);
  return (chunk.length / bytes) * values;
}

/** Converts a chunk of `wholeUnits` to the row-major positions from `start` on. */
export function writeValues(
  op: string,
  target: Tensor,
  start: number,
  chunk: Uint8Array,
  { stored, from }: Selection,
): void {
  if (stored.format) decodeBlocks(op, target, start, chunk, stored.format);
  else writeElements(op, target, start, chunk, from, { swapBytes: stored.bigEndian });
}

/** Streams the selection to `target`, converting on the way. */
export async function decodeInto(target: Tensor, selection: Selection, task: Task): Promise<void> {
  const { stored, from, to } = selection;
  if (selection.numBytes === 0) return;
  // A bool's byte may be any number in a file, and must be 0 or 1 in a tensor.
  const asStored = from === to && from !== 'bool' && !stored.format && !stored.fortran && !stored.bigEndian;
  if (asStored && (await stored.input.fillDirectly(storageBytes(task.op, target), startOf(selection), task)))
    return;

  const inFileOrder = stored.fortran ? target.transpose() : target;
  try {
    let position = 0;
    for await (const chunk of wholeUnits(selection, task)) {
      writeValues(task.op, inFileOrder, position, chunk, selection);
      position += countValues(chunk, selection);
    }
  } finally {
    if (inFileOrder !== target) inFileOrder.dispose();
  }
}

/** A selection that is not empty, as tensors of some rows each. Each lives until the next is asked for. */
export async function* rowBands(selection: Selection, task: Task): AsyncGenerator<Tensor> {
  const { stored, to, firstRow, shape, numBytes } = selection;
  const bandBytes = Math.min(Math.max(numBytes / LEAST_BANDS, CHUNK_BYTES), MOST_BAND_BYTES);
  const [step, end] = [Math.max(Math.floor((bandBytes * shape[0]) / numBytes), 1), firstRow + shape[0]];
  for (let row = firstRow; row < end; row += step) {
    const part = select(stored, task, { dtype: to, rows: [row, Math.min(row + step, end)] });
    const band = allocate(task.op, to, part.shape);
    try {
      await decodeInto(band, part, task);
      yield band;
    } finally {
      band.dispose();
    }
  }
}
