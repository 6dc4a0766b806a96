// The race against wllama, in its page. Every entrant works in a Worker, and is timed as its tokens reach the page.
import { proxy, wrap } from 'comlink';
import { WLLAMA_VERSIONS, startWllama } from '../peers/wllama.js';
import { median } from '../timing.js';
import { checkSequel, timeCompletion } from './texts.js';

const PROMPT_TOKENS = 128;
const DECODED_TOKENS = 16;
const ROUNDS = 3;

/** Gives each entrant's tokens a second, ours first. */
export async function race(threads) {
  const file = await (await fetch('/model.gguf')).blob();
  const ours = wrap(new Worker('/dist/bench-worker.js', { type: 'module' }));
  await ours.load(file, threads);
  const entrants = [
    {
      name: 'halftensor',
      complete: (prompt, count, onToken) => ours.complete(prompt, count, proxy(onToken)),
    },
  ];
  for (const version of WLLAMA_VERSIONS)
    entrants.push({ name: `wllama ${version}`, complete: await startWllama(version, file, threads) });

  // V8 optimises a function only between calls.
  for (const { complete } of entrants)
    await complete('One, two, three, four, five, six, seven, eight,', 8, () => {});
  const runs = entrants.map(() => []);
  for (const prompt of await ours.prompts(PROMPT_TOKENS, ROUNDS)) {
    for (const [index, { name, complete }] of entrants.entries()) {
      const run = await timeCompletion(complete, prompt.text, 1 + DECODED_TOKENS);
      checkSequel(name, prompt, run.text, DECODED_TOKENS);
      runs[index].push(run);
      if (run.text !== runs[0].at(-1).text) throw new Error(`${name} and halftensor wrote different tokens`);
    }
  }
  return entrants.map(({ name }, index) => ({
    name,
    prompt: (1000 * PROMPT_TOKENS) / median(runs[index].map(({ first }) => first)),
    decoding: 1000 / median(runs[index].flatMap(({ others }) => others)),
  }));
}
