// Works through a tensor of any size in little memory, and in steps that can be cancelled.
import * as ht from 'halftensor';

// Small enough that a block's temporaries stay in the cache.
const BLOCK = 1 << 15;

export const numberOf = (scalar: ht.Tensor): number => Number(scalar.item());

export const count = (flags: ht.Tensor): number => numberOf(flags.sum());

/** Visits the flattened tensor, each block in a scope of its own. `range` is the block's slice. */
export async function forEachBlock(
  tensor: ht.Tensor,
  checkpoint: (fraction: number) => Promise<void>,
  visit: (block: ht.Tensor, range: string) => void,
): Promise<void> {
  const flat = tensor.flatten();
  try {
    for (let start = 0; start < flat.size; start += BLOCK) {
      await checkpoint(start / flat.size);
      const range = `${start}:${start + BLOCK}`;
      ht.scope(() => visit(flat.slice(range), range));
    }
  } finally {
    flat.dispose();
  }
}
