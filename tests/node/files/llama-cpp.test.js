// llama.cpp's tools and the gguf package, on what we write; and we, on what they write.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { isInstalled } from '../../../scripts/lib/prefixes.js';
import { tool } from '../../../scripts/lib/toolchain.js';
import { describeFile, describeTensor } from '../../api/files/support.js';
import { GGUF_SAMPLES, writeSamples } from '../../fixtures/files/write-samples.js';
import { callTool, llamaProperties, quantizationErrors } from '../../support/llama-cpp.js';
import { skipIf } from '../../support/skip.js';
import { run } from './command.js';
import { contentsOf, fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const folder = scratchFolders()();
const at = (name) => join(folder, name);
// The download is large, so only CI starts it unasked.
const hasTools = (process.env.CI || isInstalled('gguf')) && tool('gguf', 'python');
const inPython = async (...paths) =>
  JSON.parse((await callTool('python', fixturePath('reference.py'), ...paths)).stdout);

/** A Llama of one block and random weights, whose tokens are bytes. Its properties are given as users would. */
async function writeLlama(path) {
  const WIDTH = 256;
  const bytes = Array.from(
    { length: 256 },
    (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
  );
  const tokens = ['<unk>', '<s>', '</s>', ...bytes];
  const properties = {
    ...llamaProperties(1, WIDTH),
    'llama.rope.freq_base': { type: 'float32', value: 10_000 },
    'tokenizer.ggml.model': 'llama',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.scores': new Float32Array(tokens.length),
    'tokenizer.ggml.token_type': [2, 3, 3, ...bytes.map(() => 6)],
    'tokenizer.ggml.add_bos_token': true,
  };
  const square = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const matrices = [
    ...['token_embd', 'output'].map((name) => [name, tokens.length]),
    ...square.map((name) => [`blk.0.${name}`, WIDTH]),
  ].map(([name, rows], seed) => [name, ht.randn([rows, WIDTH], { seed }).mul(0.05).to('float16')]);
  const norms = ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, ht.ones([WIDTH])]);
  const tensors = new Map([...matrices, ...norms].map(([name, tensor]) => [`${name}.weight`, tensor]));
  await ht.save(path, tensors, { properties });
}

/** From the file of log-probabilities, since the tool may exit before its logging thread has printed the result. */
async function perplexityOf(path) {
  const text = 'The quick brown fox jumps over the lazy dog. '.repeat(4);
  const options = ['-c', '64', '-t', '1', '--save-all-logits', at('logits')];
  await callTool('llama-perplexity', '-m', path, '-p', text, ...options);
  const file = readFileSync(at('logits'));
  const [context, vocabulary, chunks] = [8, 12, 16].map((offset) => file.readInt32LE(offset));
  // After the tokens, each one in the second half of a chunk has a row: a scale, a minimum, and 16 bits a word.
  let row = 20 + 4 * chunks * context;
  let [sum, count] = [0, 0];
  for (let index = 0; index < chunks * context; index++) {
    if (index % context <= context / 2) continue;
    const level = file.readUInt16LE(row + 8 + 2 * file.readInt32LE(20 + 4 * index));
    sum += file.readFloatLE(row) * level + file.readFloatLE(row + 4);
    count++;
    row += 8 + 4 * Math.ceil(vocabulary / 2);
  }
  expect(row).toBe(file.length);
  return Math.exp(-sum / count);
}

async function storedTensors(path) {
  const loaded = await ht.load(path, { quantize: 'keep' });
  const tensors = Object.fromEntries(Array.from(loaded, ([name, tensor]) => [name, describeTensor(tensor)]));
  loaded.dispose();
  return tensors;
}

skipIf(!hasTools, 'set CI to install llama.cpp and the gguf package').describe('llama.cpp', () => {
  const model = at('llama.gguf');
  beforeAll(() => writeLlama(model));

  test('ggml and the gguf package open our samples', async () => {
    await writeSamples(folder, GGUF_SAMPLES);
    const paths = GGUF_SAMPLES.map(({ name }) => at(name));
    expect(await inPython(...paths)).toEqual(GGUF_SAMPLES.map(contentsOf));
    for (const [index, path] of paths.entries()) {
      const { stdout } = await callTool('llama-gguf-hash', '--sha256', path);
      const names = Array.from(stdout.matchAll(/\.gguf:(.+)/g), ([, name]) => name);
      expect(names.sort()).toEqual(
        contentsOf(GGUF_SAMPLES[index])
          .tensors.map(([name]) => name)
          .sort(),
      );
    }
  });

  test.each(['q8_0', 'q4_0'])("convert --quantize %s gives llama-quantize's tensors", async (format) => {
    const [ours, theirs] = [at(`ours-${format}.gguf`), at(`theirs-${format}.gguf`)];
    await run('convert', model, ours, '--quantize', format);
    await callTool('llama-quantize', '--pure', model, theirs, format, '1');
    expect(await storedTensors(ours)).toEqual(await storedTensors(theirs));
  });

  test.each(['q4_k', 'q6_k'])('%s leaves at most 2%% more RMS error than llama-quantize', async (format) => {
    const matrices = ht.scope(() => {
      const bell = (seed) => ht.randn([128, 1024], { seed });
      const chiSquared = ht.randn([128, 1024, 3], { seed: 1 }).square().mean(-1);
      const student = bell(2).div(chiSquared.sqrt());
      const loudColumns = bell(3).mul(ht.randn([1024], { seed: 4 }).exp());
      const skewed = bell(5).exp().sub(1);
      return [student, loudColumns, skewed, bell(6)].map((matrix) => matrix.mul(0.02));
    });
    for (const { ours, theirs } of await quantizationErrors(matrices, format)) {
      expect(ours / theirs).toBeLessThanOrEqual(1.02);
    }
  });

  test('runs what convert makes of a model, with much the same perplexity', async () => {
    const original = await perplexityOf(model);
    for (const flags of ['--quantize q4_0', '--quantize q4_k', '--quantize q6_k', '--dtype bfloat16']) {
      expect((await run('convert', model, at('run.gguf'), ...flags.split(' '))).status).toBe(0);
      expect(Math.abs((await perplexityOf(at('run.gguf'))) / original - 1)).toBeLessThan(0.05);
    }
  });

  test('we read its mixed formats, and its split and merged files, as the gguf package does', async () => {
    await callTool('llama-quantize', model, at('mixed.gguf'), 'q3_k_m', '1');
    await callTool('llama-gguf-split', '--split-max-tensors', '5', at('mixed.gguf'), at('set'));
    const first = at('set-00001-of-00003.gguf');
    await callTool('llama-gguf-split', '--merge', first, at('merged.gguf'));
    const [wanted] = await inPython(at('mixed.gguf'));
    expect(await describeFile(first)).toEqual(wanted);
    expect((await describeFile(at('merged.gguf'))).tensors).toEqual(wanted.tensors);

    await run('convert', first, at('joined.gguf'));
    expect(await perplexityOf(at('joined.gguf'))).toBe(await perplexityOf(first));
  });
});
