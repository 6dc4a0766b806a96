// Races the example models: MiniLM against onnxruntime-web, and SmolLM2's decoding against the speed of memory.
// It downloads both models, and MiniLM's ONNX file, on its first run.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as ht from 'halftensor';
import { Chat, DEFAULT_CHAT_MODEL } from '../../examples/models/chat.js';
import { DEFAULT_EMBEDDING_MODEL, Embedder } from '../../examples/models/embedder.js';
import { generate } from '../../examples/models/generate.js';
import { modelFolder } from '../../examples/node/model-folder.js';
import { cosine } from '../examples/support.js';
import { median } from './timing.js';
import { compileLoadLoops } from './load-loop.js';
import { row as printRow } from './table.js';

const ENCODER_ROUNDS = 30;
const DECODED_TOKENS = 500;
const TOKENS_PER_TURN = 10;

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function raceEncoder({ tokens, threads, target }) {
  await ht.init({ threads });
  if (ht.features().threads !== threads) throw new Error(`halftensor could not start ${threads} threads`);
  const embedder = await Embedder.load(modelFolder(DEFAULT_EMBEDDING_MODEL), { dtype: 'float16' });
  const sentence = 'The tide came in over the flats, and the boats that had lain in the mud began to lift. ';
  const ids = embedder.tokenize(sentence.repeat(10)).slice(0, tokens);
  const ours = () =>
    ht.scope(() => embedder.bert.forward(ht.tensor([ids], { dtype: 'int32' })).toTypedArray());

  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = threads;
  const file = await modelFolder('Xenova/all-MiniLM-L6-v2').read('onnx/model.onnx');
  const session = await ort.InferenceSession.create(new Uint8Array(await file.arrayBuffer()), {
    executionProviders: ['wasm'],
  });
  const row = (values) => new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
  const feeds = {
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    token_type_ids: row(ids.map(() => 0)),
  };
  const theirs = async () => (await session.run(feeds)).last_hidden_state.data;
  if (!(cosine(ours(), await theirs()) >= 0.9999)) throw new Error('MiniLM differs from onnxruntime-web');

  const times = [[], []];
  for (let round = 0; round < ENCODER_ROUNDS; round++) {
    for (const [index, entrant] of [ours, theirs].entries()) {
      // The other side's threads may still be spinning, so each turn starts with an untimed run.
      await entrant();
      times[index].push(await time(entrant));
    }
  }
  const [ourTime, theirTime] = times.map(median);
  printRow(
    `MiniLM, ${ids.length} tokens, ${threads === 1 ? '1 thread' : `${threads} threads`}`,
    `${ourTime.toFixed(1)} ms`,
    `${theirTime.toFixed(1)} ms, onnxruntime-web`,
    (theirTime / ourTime).toFixed(2),
    target,
  );
  if (threads === 1 && tokens === 128) {
    const { totalBytes } = ht.memory();
    const peer = `${megabytes(file.size)}, its float32 file`;
    printRow('MiniLM, weights', megabytes(totalBytes), peer, (file.size / totalBytes).toFixed(2), '2');
  }
  await session.release();
}

/** Loops that only load each byte of a copy of the weights, by how many streams they read at once. */
function bareLoops(weights) {
  const exports = compileLoadLoops();

  const start = exports.buffer();
  const bytes = new Uint8Array(exports.memory.buffer, start, weights.numBytes);
  let end = 0;
  for (const tensor of weights) {
    bytes.set(tensor.toBytes(), end);
    end += tensor.numBytes;
  }
  // Any order of reading gives the same checksum, and a loop that skipped data would not.
  const size = end - (end % 1024);
  const checksum = new Int32Array(exports.memory.buffer, start, size / 4).reduce((sum, word) => sum ^ word);
  return [1, 2, 4, 8, 16].map((streams) => ({
    streams,
    times: [],
    run() {
      if (exports[`load${streams}`](size) !== checksum) throw new Error('The bare loop missed some data');
    },
  }));
}

async function raceDecoder() {
  await ht.init({ threads: 1 });
  const chat = await Chat.load(modelFolder(DEFAULT_CHAT_MODEL));
  const loops = bareLoops(chat.model.weights);
  const prompt = chat.tokenize('Tell me a long story about a lighthouse.');
  const tokens = generate(chat.model, prompt, { maxTokens: DECODED_TOKENS + 1, stopTokens: [] });
  await tokens.next();

  const heapSize = () =>
    `${megabytes(ht.memory().totalBytes)} used of ${megabytes(ht.memory().physicalBytes)}`;
  const [firstSize, firstUse] = [heapSize(), ht.memory()];
  const times = [];
  let growth = 0;
  while (times.length < DECODED_TOKENS) {
    for (let token = 0; token < TOKENS_PER_TURN; token++) times.push(await time(() => tokens.next()));
    for (const loop of loops) loop.times.push(await time(loop.run));
    const { totalBytes, physicalBytes } = ht.memory();
    growth = Math.max(growth, totalBytes - firstUse.totalBytes, physicalBytes - firstUse.physicalBytes);
  }

  const [best] = loops.sort((a, b) => median(a.times) - median(b.times));
  const bare = median(best.times);
  for (const count of [100, DECODED_TOKENS]) {
    const perToken = median(times.slice(0, count));
    printRow(
      `SmolLM2, each of the first ${count} tokens, 1 thread`,
      `${perToken.toFixed(2)} ms`,
      `${bare.toFixed(2)} ms, a bare load loop in ${best.streams === 1 ? '1 stream' : `${best.streams} streams`}`,
      (bare / perToken).toFixed(2),
      '0.75',
    );
  }
  printRow(
    `SmolLM2, heap growth over ${DECODED_TOKENS} tokens`,
    `${growth} bytes (${firstSize})`,
    '',
    '',
    '0 bytes',
  );
}

const races = {
  shortEncoder: () => raceEncoder({ tokens: 12, threads: 1, target: 1 }),
  encoder1: () => raceEncoder({ tokens: 128, threads: 1, target: 1.3 }),
  encoder2: () => raceEncoder({ tokens: 128, threads: 2, target: 1.3 }),
  decoder: raceDecoder,
};
const chosen = process.argv[2];
if (chosen in races) {
  await races[chosen]();
  // The threads of onnxruntime-web would keep the process alive.
  process.exit();
}
printRow('Work', 'halftensor', 'Peer', 'Ratio', 'Target');
printRow('---', '---', '---', '---', '---');
// Both libraries fix their thread count when they start, so each race has a process of its own.
for (const race of Object.keys(races)) {
  execFileSync(process.execPath, [...process.execArgv, fileURLToPath(import.meta.url), race], {
    stdio: 'inherit',
  });
}
