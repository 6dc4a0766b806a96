import { countValues, rowBands, writeValues } from '../io/elements.js';
import { type Selection, wholeUnits } from '../io/selection.js';
import type { Task } from '../io/task.js';
import type { Tensor } from '../tensor/tensor.js';
import { allocate } from '../tensor/transfer.js';

const PIECE_ELEMENTS = 2 ** 18;

/**
 * A whole numeric tensor as small flat tensors, in the file's order, counted as progress. Each lives until the next is
 * asked for.
 */
export async function* storedPieces(selection: Selection, task: Task): AsyncGenerator<Tensor> {
  for await (const chunk of wholeUnits(selection, task)) {
    const piece = allocate(task.op, selection.to, [countValues(chunk, selection)]);
    try {
      writeValues(task.op, piece, 0, chunk, selection);
      yield piece;
    } finally {
      piece.dispose();
    }
  }
}

/** The same in row-major order, whatever the file's. */
export async function* rowMajorPieces(selection: Selection, task: Task): AsyncGenerator<Tensor> {
  if (!selection.stored.fortran || selection.numBytes === 0) return yield* storedPieces(selection, task);
  for await (const band of rowBands(selection, task)) {
    const flat = band.flatten();
    try {
      for (let start = 0; start < flat.size; start += PIECE_ELEMENTS) {
        const piece = flat.slice(`${start}:${start + PIECE_ELEMENTS}`);
        try {
          yield piece;
        } finally {
          piece.dispose();
        }
      }
    } finally {
      flat.dispose();
    }
  }
}

/** How many elements of a bool tensor are true. */
export function countTrue(mask: Tensor): number {
  return Number(mask.sum().item());
}
