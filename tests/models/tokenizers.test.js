// The tokenizers of real models on hard texts, against transformers.
import { readFileSync } from 'node:fs';
import { loadEmbedder, loadLanguageModel } from 'halftensor/models';
import { withModel } from '../node/models/support.js';
import { smollm2Gguf } from '../support/real-models.js';
import { LONG } from './support.js';

const { texts, embedders, languageModel } = JSON.parse(
  readFileSync(new URL('../fixtures/tokenizers/real.json', import.meta.url), 'utf8'),
);

const expectIds = (loading, ids) =>
  withModel(loading, (model) => expect(ids.map((_, index) => model.tokenize(texts[index]))).toEqual(ids));

test.each(Object.entries(embedders))('%s', (name, ids) => expectIds(loadEmbedder(name), ids), LONG);

test.each([
  ['its folder', () => languageModel.name],
  ['a GGUF', () => smollm2Gguf('q4_0')],
])(
  'SmolLM2 from %s',
  async (_, source) => expectIds(loadLanguageModel(await source()), languageModel.ids),
  LONG,
);
