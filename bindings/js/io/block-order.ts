// The blocks of a big-endian file.
import { BLOCK_FORMATS, type BlockFormat } from '../core/blocks.generated.js';
import type { Chunks } from './bytes/source.js';

/**
 * Where a block has its float16 fields, which are all that ggml's own tool swaps. That tool converts no other
 * formats, so nothing settles the order of their bytes.
 */
const HALF_FIELDS: Partial<Record<BlockFormat, readonly number[]>> = {
  q4_0: [0],
  q8_0: [0],
  q4_k: [0, 2],
  q6_k: [208],
  mxfp4: [],
};

export function canSwapBlocks(format: BlockFormat): boolean {
  return format in HALF_FIELDS;
}

/** Little-endian copies of `chunks`, each of which is whole blocks. */
export async function* swappedBlocks(chunks: Chunks, format: BlockFormat): AsyncGenerator<Uint8Array> {
  const { bytes } = BLOCK_FORMATS[format];
  for await (const chunk of chunks) {
    const copy = new Uint8Array(chunk);
    for (const field of HALF_FIELDS[format]!) {
      for (let at = field; at < copy.length; at += bytes)
        [copy[at], copy[at + 1]] = [chunk[at + 1], chunk[at]];
    }
    yield copy;
  }
}
