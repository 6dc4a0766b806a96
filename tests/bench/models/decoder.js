// SmolLM2's decoding against the speed of memory, and its reading of a prompt.
import { randomFillSync } from 'node:crypto';
import { loadLanguageModel } from 'halftensor/models';
import { SMOLLM2, realModel, smollm2Gguf } from '../../support/real-models.js';
import { compileLoadLoops } from '../bounds.js';
import { atLeast, duration, heading, megabytes, row } from '../table.js';
import { median } from '../timing.js';
import { inNewProcess, startThreads } from '../processes.js';
import { checkSequel, completer, prompts, textOfTokens, timeCompletion } from './texts.js';

const PROMPT_TOKENS = 128;
const PROMPT_ROUNDS = 5;
/** The sentence three times, which every format needs before it goes on repeating it. */
const OPENING_TOKENS = 64;
const DECODED_TOKENS = 100;
const TOKENS_PER_TURN = 10;

/** Loops that only load each of so many bytes, in 1 to 16 streams at once. */
function bareLoops(numBytes) {
  const exports = compileLoadLoops();
  const size = numBytes - (numBytes % 1024);
  const words = randomFillSync(new Int32Array(exports.memory.buffer, exports.buffer(), size / 4));
  // Any order of reading gives the same checksum, and a loop that skipped data would not.
  const checksum = words.reduce((sum, word) => sum ^ word);
  return [1, 2, 4, 8, 16].map((streams) => ({
    times: [],
    run() {
      const start = performance.now();
      if (exports[`load${streams}`](size) !== checksum) throw new Error('The bare loop missed some data');
      this.times.push(performance.now() - start);
    },
  }));
}

/** The time of a token and that of the best loop, which take turns. */
async function timeDecoding(model) {
  const loops = bareLoops(model.numBytes);
  const prompt = textOfTokens(model, OPENING_TOKENS);
  const tokens = model.generate(prompt.text, { maxTokens: DECODED_TOKENS + 1 })[Symbol.asyncIterator]();
  let { text } = (await tokens.next()).value;
  const times = [];
  while (times.length < DECODED_TOKENS) {
    const start = performance.now();
    text += (await tokens.next()).value.text;
    times.push(performance.now() - start);
    if (times.length % TOKENS_PER_TURN === 0) for (const loop of loops) loop.run();
  }
  await tokens.return();
  checkSequel('halftensor', prompt, text, DECODED_TOKENS);
  return { token: median(times), bare: Math.min(...loops.map((loop) => median(loop.times))) };
}

export async function measure({ threads, source, options }) {
  await startThreads(threads);
  const model = await loadLanguageModel(source, options);
  const [warmUp, ...timed] = prompts(model, PROMPT_TOKENS, 1 + PROMPT_ROUNDS);
  await timeCompletion(completer(model), warmUp.text, 30);
  const times = [];
  for (const { text } of timed) times.push((await timeCompletion(completer(model), text, 1)).first);
  return { numBytes: model.numBytes, prompt: median(times), ...(await timeDecoding(model)) };
}

export async function raceDecoder() {
  const folder = await realModel(SMOLLM2);
  const races = [
    { label: 'bfloat16', source: folder, target: 0.75 },
    { label: 'the Q8_0 file', source: await smollm2Gguf('q8_0'), target: 0.6 },
    { label: 'the Q4_0 file', source: await smollm2Gguf('q4_0'), target: 0.45 },
    { label: "`weights: 'q4_0'`", source: folder, options: { weights: 'q4_0' }, target: 0.45 },
  ];
  const columns = [
    'Threads',
    'Size',
    'Prompt, tokens/s',
    'A token',
    'Bare loop, one thread',
    'Share',
    'Target',
  ];
  heading('SmolLM2', 'Weights', ...columns);
  for (const threads of [1, 2]) {
    for (const race of races) {
      const { numBytes, prompt, token, bare } = await inNewProcess(import.meta.url, 'measure', {
        threads,
        ...race,
      });
      const [share, target] = atLeast(bare / token, race.target);
      const cells = [
        megabytes(numBytes),
        Math.round((1000 * PROMPT_TOKENS) / prompt),
        duration(token),
        duration(bare),
      ];
      row(race.label, threads, ...cells, share, threads === 1 ? target : '');
    }
  }
}
