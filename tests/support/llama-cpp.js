// llama.cpp's tools and the gguf package, as oracles. The first call installs them.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { tool } from '../../scripts/lib/toolchain.js';
import { execute } from './child.js';

export const callTool = (program, ...args) => execute(tool('gguf', program), args, { maxBuffer: 2e7 });

/** The least that llama.cpp wants to know of a Llama, apart from its vocabulary. */
export const llamaProperties = (blocks, width) => ({
  'general.architecture': 'llama',
  'llama.block_count': blocks,
  'llama.context_length': 128,
  'llama.embedding_length': width,
  'llama.feed_forward_length': width,
  'llama.attention.head_count': 4,
  'llama.attention.layer_norm_rms_epsilon': 1e-5,
});

/**
 * The RMS error that `quantize` leaves in each matrix, and that which llama-quantize does. Rows must be whole blocks.
 * @returns {Promise<{ ours: number, theirs: number }[]>}
 */
export async function quantizationErrors(matrices, format) {
  const folder = await mkdtemp(join(tmpdir(), 'halftensor-llama-'));
  const [wide, narrow] = ['wide.gguf', 'narrow.gguf'].map((name) => join(folder, name));
  const named = new Map(matrices.map((matrix, index) => [`blk.${index}.ffn_up.weight`, matrix]));
  try {
    await ht.save(wide, named, { properties: llamaProperties(matrices.length, 256) });
    await callTool('llama-quantize', '--pure', wide, narrow, format);
    const theirs = await ht.load(narrow, { quantize: 'keep' });
    // The tool falls back to other types without failing.
    expect(new Set(Array.from(theirs.values(), (blocks) => blocks.format))).toEqual(new Set([format]));
    const errors = Array.from(named, ([name, matrix]) =>
      ht.scope(() => {
        const errorOf = (blocks) =>
          Math.sqrt(blocks.dequantize('float64').sub(matrix).square().mean().item());
        return { ours: errorOf(matrix.quantize(format)), theirs: errorOf(theirs.get(name)) };
      }),
    );
    theirs.dispose();
    return errors;
  } finally {
    await rm(folder, { recursive: true });
  }
}
