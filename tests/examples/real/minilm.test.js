import * as ht from 'halftensor';
import { DEFAULT_EMBEDDING_MODEL, Embedder } from '../../../examples/models/embedder.js';
import { modelFolder } from '../../../examples/node/model-folder.js';
import { cosine, reference, unpack } from '../support.js';

await ht.init();
const cases = reference('minilm');
const embedder = await Embedder.load(modelFolder(DEFAULT_EMBEDDING_MODEL), { dtype: 'float16' });

test('MiniLM tokenises as transformers does', () => {
  expect(cases.map(({ text }) => embedder.tokenize(text))).toEqual(cases.map(({ ids }) => ids));
});

test.each([
  ['one text at a time', cases.map(({ ids }) => [ids])],
  ['a padded batch', [cases.map(({ ids }) => ids)]],
])('with float16 weights, %s has cosine 0.9999 with PyTorch', (_, batches) => {
  const vectors = batches.flatMap((rows) => ht.scope(() => embedder.embedTokens(rows).toArray()));
  const cosines = cases.map(({ vector }, row) => cosine(vectors[row], unpack(vector)));
  expect(Math.min(...cosines)).toBeGreaterThanOrEqual(0.9999);
});

test('with bfloat16 weights, a search finds a text that shares no word with the query', async () => {
  const narrow = await Embedder.load(modelFolder(DEFAULT_EMBEDDING_MODEL), { dtype: 'bfloat16' });
  const table = await narrow.embedAll(cases.map(({ text }) => text));
  const [{ row }] = narrow.search(table, 'storing a fresh loaf', 1);
  expect(cases[row].text).toBe('How do I keep bread from going stale?');
});
