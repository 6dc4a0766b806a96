// Works through a tensor of any size in little memory, and in steps that can be cancelled.
import * as ht from 'halftensor';

// Small enough that a block's temporaries stay in the cache, and a whole number of quantised blocks.
const BLOCK = 1 << 15;

export const numberOf = (scalar: ht.Tensor): number => Number(scalar.item());

export const count = (flags: ht.Tensor): number => numberOf(flags.sum());

/** Visits the flattened tensor, each block in a scope of its own. */
export async function forEachBlock(
  tensor: ht.Tensor,
  checkpoint: (fraction: number) => Promise<void>,
  visit: (block: ht.Tensor) => void,
): Promise<void> {
  const flat = tensor.flatten();
  try {
    for (let start = 0; start < flat.size; start += BLOCK) {
      await checkpoint(start / flat.size);
      ht.scope(() => visit(flat.slice(`${start}:${start + BLOCK}`)));
    }
  } finally {
    flat.dispose();
  }
}
