import * as ht from 'halftensor';
import { DEFAULT_CHAT_MODEL } from '../../../examples/models/chat.js';
import { modelFolder } from '../../../examples/node/model-folder.js';
import { quantizationErrors } from '../../support/llama-cpp.js';

await ht.init();
const weights = await ht.load(await modelFolder(DEFAULT_CHAT_MODEL).read('model.safetensors'));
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
