import { byteSize } from '../core/dtypes.js';
import { wholeItems } from '../io/bytes/chunks.js';
import { decodeInto } from '../io/decode.js';
import { select, selectedChunks, type Selection } from '../io/selection.js';
import type { Task } from '../io/task.js';
import type { Tensor } from '../tensor/tensor.js';
import { allocate, writeElements } from '../tensor/transfer.js';

/** Every block of rows is a pass over a Fortran-ordered array, so those blocks are large. */
const ROW_BLOCK_BYTES = 2 ** 25;
const BLOCK_ELEMENTS = 2 ** 18;

/** A whole numeric tensor as small flat tensors, in the file's order. Each lives until the next is asked for. */
export async function* storedBlocks(selection: Selection, task: Task): AsyncGenerator<Tensor> {
  const { stored, from, to } = selection;
  for await (const chunk of wholeItems(selectedChunks(selection, task), byteSize(from))) {
    const block = allocate(task.op, to, [chunk.length / byteSize(from)]);
    try {
      writeElements(task.op, block, 0, chunk, from, { swapBytes: stored.bigEndian });
      yield block;
    } finally {
      block.dispose();
    }
  }
}

/** The same in row-major order, whatever the file's. */
export async function* rowMajorBlocks(selection: Selection, task: Task): AsyncGenerator<Tensor> {
  const { stored, to } = selection;
  if (!stored.fortran || stored.numBytes === 0) return yield* storedBlocks(selection, task);
  const rowCount = stored.shape[0]!;
  const step = Math.max(Math.floor((ROW_BLOCK_BYTES * rowCount) / stored.numBytes), 1);
  for (let row = 0; row < rowCount; row += step) {
    const part = select(stored, task, to, [row, Math.min(row + step, rowCount)]);
    const rows = allocate(task.op, to, part.shape);
    const flat = rows.flatten();
    try {
      await decodeInto(rows, part, task.subtask());
      for (let start = 0; start < flat.size; start += BLOCK_ELEMENTS) {
        const block = flat.slice(`${start}:${start + BLOCK_ELEMENTS}`);
        try {
          yield block;
        } finally {
          block.dispose();
        }
      }
    } finally {
      flat.dispose();
      rows.dispose();
    }
  }
}

/** How many elements of a bool tensor are true. */
export function countTrue(mask: Tensor): number {
  return Number(mask.sum().item());
}
