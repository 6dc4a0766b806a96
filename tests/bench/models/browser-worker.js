// Our side of the race in a browser. It has a Worker of its own, as each wllama has.
import { expose } from 'comlink';
import * as ht from 'halftensor';
import { loadLanguageModel } from 'halftensor/models';
import { completer, prompts } from './texts.js';

let model;

expose({
  async load(file, threads) {
    await ht.init({ threads });
    if (ht.features().threads !== threads) throw new Error(`halftensor could not start ${threads} threads`);
    model = await loadLanguageModel(file);
  },
  prompts: (tokens, count) => prompts(model, tokens, count),
  // The page's `onToken` is a message on another port, so the answer waits until the last has arrived.
  async complete(prompt, maxTokens, onToken) {
    let arrived;
    const answer = await completer(model)(prompt, maxTokens, () => (arrived = onToken()));
    await arrived;
    return answer;
  },
});
