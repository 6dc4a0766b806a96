import { scope, where } from '../entries/node.js';
import type { StoredTensor } from '../io/formats/container.js';
import { select } from '../io/selection.js';
import type { Task } from '../io/task.js';
import type { Tensor } from '../tensor/tensor.js';
import { countTrue, storedPieces } from './pieces.js';

export interface Stats {
  /** Of the finite values; `null` if there are none. */
  min: number | bigint | null;
  max: number | bigint | null;
  nan: number;
  infinite: number;
  /** Finite values that float16 would turn into an infinity. */
  float16Overflow: number;
  /** Values other than zero that float16 would turn into zero. */
  float16Underflow: number;
}

function addPiece(stats: Stats, piece: Tensor): void {
  const finite = piece.isFinite();
  const finiteCount = countTrue(finite);
  const allFinite = finiteCount === piece.size;
  const nan = allFinite ? 0 : countTrue(piece.isNaN());
  const infinite = piece.size - finiteCount - nan;
  if (finiteCount > 0) {
    const min = (allFinite ? piece : where(finite, piece, Infinity)).min().item() as number | bigint;
    const max = (allFinite ? piece : where(finite, piece, -Infinity)).max().item() as number | bigint;
    if (stats.min === null || min < stats.min) stats.min = min;
    if (stats.max === null || max > stats.max) stats.max = max;
  }
  const half = piece.to('float16');
  stats.nan += nan;
  stats.infinite += infinite;
  stats.float16Overflow += countTrue(half.isInf()) - infinite;
  stats.float16Underflow += countTrue(half.equal(0)) - countTrue(piece.equal(0));
}

export function hasStats({ dtype }: StoredTensor): boolean {
  return dtype !== null && dtype !== 'string';
}

/** Goes through a numeric tensor piece by piece, counting progress. */
export async function measure(stored: StoredTensor, task: Task): Promise<Stats> {
  const stats: Stats = { min: null, max: null, nan: 0, infinite: 0, float16Overflow: 0, float16Underflow: 0 };
  const selection = select(stored, task, { dtype: stored.dtype === 'bool' ? 'uint8' : undefined });
  for await (const piece of storedPieces(selection, task)) scope(() => addPiece(stats, piece));
  return stats;
}
