// MiniLM from a text to its unit vector, against onnxruntime-web as transformers.js drives it.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { loadEmbedder } from 'halftensor/models';
import { HUB, kept, realModel } from '../../support/real-models.js';
import { atLeast, duration, heading, row } from '../table.js';
import { median } from '../timing.js';
import { inNewProcess, startThreads } from '../processes.js';
import { textOfTokens } from './texts.js';

export const MINILM = 'sentence-transformers/all-MiniLM-L6-v2';

const WARM_UP_MS = 1000;
/** Each turn starts untimed, since the threads of onnxruntime-web keep a core busy for a while after its own. */
const SETTLING_MS = 150;
const ROUNDS = 30;

/** The targets are by the count of tokens. The peer's `int8` rounds its activations with one scale for them all. */
const RACES = [
  { weights: 'q8_0', peer: 'int8', file: 'model_quantized', cosine: 0.98, targets: { 12: 1.3, 128: 1.25 } },
  { weights: 'float16', peer: 'float32', file: 'model', cosine: 0.9999, targets: { 12: 1.6, 128: 1.8 } },
];

const onnxFile = (name) =>
  kept(`Xenova/all-MiniLM-L6-v2-${name}.onnx`, async (file) => {
    const response = await fetch(`${HUB}/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/${name}.onnx`);
    if (!response.ok) throw new Error(`${response.url}: HTTP ${response.status}`);
    await writeFile(file, response.body);
  }).then(readFile);

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

async function onnxEmbedder(folder, file, threads) {
  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = threads;
  const session = await ort.InferenceSession.create(await onnxFile(file), { executionProviders: ['wasm'] });
  const json = async (name) => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(await json('tokenizer.json'), await json('tokenizer_config.json'));
  return async (text) => {
    const { ids } = tokenizer.encode(text);
    const feed = (value) => new ort.Tensor('int64', BigInt64Array.from(ids, value), [1, ids.length]);
    const feeds = { input_ids: feed(BigInt), attention_mask: feed(() => 1n), token_type_ids: feed(() => 0n) };
    const { data, dims } = (await session.run(feeds)).last_hidden_state;
    const sum = new Float32Array(dims[2]);
    for (let start = 0; start < data.length; start += sum.length)
      for (let i = 0; i < sum.length; i++) sum[i] += data[start + i];
    const length = Math.sqrt(dot(sum, sum));
    return sum.map((value) => value / length);
  };
}

async function repeatFor(milliseconds, work) {
  for (const end = performance.now() + milliseconds; performance.now() < end;) await work();
}

async function mediansInTurns(works) {
  for (const work of works) await repeatFor(WARM_UP_MS, work);
  const times = works.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, work] of works.entries()) {
      await repeatFor(SETTLING_MS, work);
      const start = performance.now();
      await work();
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

export async function measure({ threads, weights, file, targets }) {
  await startThreads(threads);
  const folder = await realModel(MINILM);
  const embedder = await loadEmbedder(folder, { weights });
  async function ours(text) {
    const vector = await embedder.embed(text);
    const values = vector.toTypedArray();
    vector.dispose();
    return values;
  }
  const theirs = await onnxEmbedder(folder, file, threads);
  const results = [];
  for (const tokens of Object.keys(targets)) {
    const { text } = textOfTokens(embedder, Number(tokens));
    const times = await mediansInTurns([() => ours(text), () => theirs(text)]);
    results.push({ tokens, times, cosine: dot(await ours(text), await theirs(text)) });
  }
  return results;
}

export async function raceEncoder() {
  heading('MiniLM', 'Work', 'Threads', 'halftensor', 'onnxruntime-web', 'Cosine', 'Ratio', 'Target');
  for (const threads of [1, 2]) {
    for (const race of RACES) {
      for (const { tokens, times, cosine } of await inNewProcess(import.meta.url, 'measure', {
        threads,
        ...race,
      })) {
        if (!(cosine >= race.cosine))
          throw new Error(`${race.weights} and ${race.peer} have a cosine of ${cosine}`);
        const [ours, theirs] = times;
        const [ratio, target] = atLeast(theirs / ours, race.targets[tokens]);
        const cells = [duration(ours), `${duration(theirs)}, ${race.peer}`, cosine.toFixed(4), ratio];
        row(`${race.weights}, ${tokens} tokens`, threads, ...cells, threads === 1 ? target : '');
      }
    }
  }
}
