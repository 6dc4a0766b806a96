// Tiny models that stand in for those that a sample names. Their output is nonsense, and their width is 32.
import * as ht from 'halftensor';
import { fromRecipe, reference } from '../node/models/support.js';
import { filesOf } from '../support/hub.js';

await ht.init({ threads: 1 });

const STAND_INS = {
  loadEmbedder: filesOf('tiny-bert'),
  loadReranker: filesOf(await fromRecipe(reference('encoders').rerankers[0].recipe)),
  loadLanguageModel: filesOf('tiny-llama'),
  readModelFiles: filesOf('tiny-bert'),
};

/** Publishes on `hub` each model that a sample loads by a literal name. */
export function provideModels(source, hub) {
  for (const [, call, name] of source.matchAll(/(\w+)\(\s*'([^']+)'/g)) {
    if (Object.hasOwn(STAND_INS, call)) hub.publish(name, STAND_INS[call]);
  }
}
