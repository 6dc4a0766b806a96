import { byteSize } from '../core/dtypes.js';
import { scope, where } from '../entries/node.js';
import type { StoredTensor } from '../io/formats/container.js';
import { select } from '../io/selection.js';
import type { Task } from '../io/task.js';
import type { Tensor } from '../tensor/tensor.js';
import { countTrue, storedBlocks } from './blocks.js';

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

function addBlock(stats: Stats, block: Tensor): void {
  const finite = block.isFinite();
  const finiteCount = countTrue(finite);
  const allFinite = finiteCount === block.size;
  const nan = allFinite ? 0 : countTrue(block.isNaN());
  const infinite = block.size - finiteCount - nan;
  if (finiteCount > 0) {
    const min = (allFinite ? block : where(finite, block, Infinity)).min().item() as number | bigint;
    const max = (allFinite ? block : where(finite, block, -Infinity)).max().item() as number | bigint;
    if (stats.min === null || min < stats.min) stats.min = min;
    if (stats.max === null || max > stats.max) stats.max = max;
  }
  const half = block.to('float16');
  stats.nan += nan;
  stats.infinite += infinite;
  stats.float16Overflow += countTrue(half.isInf()) - infinite;
  stats.float16Underflow += countTrue(half.equal(0)) - countTrue(block.equal(0));
}

export function hasStats({ dtype }: StoredTensor): boolean {
  return dtype !== null && dtype !== 'string';
}

/** Goes through a numeric tensor block by block, counting progress. */
export async function measure(stored: StoredTensor, task: Task): Promise<Stats> {
  const stats: Stats = { min: null, max: null, nan: 0, infinite: 0, float16Overflow: 0, float16Underflow: 0 };
  const selection = select(stored, task, stored.dtype === 'bool' ? 'uint8' : undefined);
  for await (const block of storedBlocks(selection, task)) {
    scope(() => addBlock(stats, block));
    await task.advance(block.size * byteSize(selection.from));
  }
  return stats;
}
