import { join } from 'node:path';
import * as ht from 'halftensor';
import { quantizationErrors } from '../support/llama-cpp.js';
import { SMOLLM2, realModel } from '../support/real-models.js';

await ht.init();
const weights = await ht.load(join(await realModel(SMOLLM2), 'model.safetensors'));
// Most rows have 576 values, which are not whole blocks, so each matrix is cut anew into rows that are.
const matrices = [...weights.values()]
  .filter(({ shape }) => shape.length === 2)
  .map((matrix) => matrix.reshape([-1, 256]));

test.each(['q4_k', 'q6_k'])(
  "%s leaves at most 2%% more RMS error than llama-quantize in each of SmolLM2's matrices",
  async (format) => {
    const errors = await quantizationErrors(matrices, format);
    expect(errors.length).toBe(211);
    expect(Math.max(...errors.map(({ ours, theirs }) => ours / theirs))).toBeLessThanOrEqual(1.02);
  },
  600_000,
);
