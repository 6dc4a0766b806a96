import * as ht from 'halftensor';
import { Embedder } from '../../examples/models/embedder.js';
import { splitPassages } from '../../examples/models/passages.js';
import { modelFolder } from '../../examples/node/model-folder.js';
import { cosine, dot, fixturePath, largestDifference, reference, unpack, withSettings } from './support.js';

await ht.init();
const folder = modelFolder(fixturePath('tiny-bert'));
const cases = reference('tiny-bert');
const texts = cases.map(({ text }) => text);
const vectors = cases.map(({ vector }) => unpack(vector));
const embedder = await Embedder.load(folder, { dtype: 'float32' });
const embed = (model, some) => ht.scope(() => model.embedTokens(some.map(({ ids }) => ids)).toArray());

describe('a tiny BERT against PyTorch', () => {
  test('tokenises alike, and cuts a long text short', () => {
    expect(texts.map((text) => embedder.tokenize(text))).toEqual(cases.map(({ ids }) => ids));
  });

  test('float32 weights give its vectors, alone and in a padded batch', () => {
    const alone = cases.flatMap((each) => embed(embedder, [each]));
    expect(largestDifference(alone.flat(), vectors.flat())).toBeLessThan(2e-6);
    expect(largestDifference(embed(embedder, cases).flat(), vectors.flat())).toBeLessThan(2e-6);
  });

  test.each(['float16', 'bfloat16'])(
    '%s weights take half the memory and keep the direction',
    async (dtype) => {
      const narrow = await Embedder.load(folder, { dtype });
      expect(narrow.bert.weights.numBytes).toBe(embedder.bert.weights.numBytes / 2);
      embed(narrow, cases).forEach((vector, row) =>
        expect(cosine(vector, vectors[row])).toBeGreaterThan(0.9999),
      );
      narrow.dispose();
    },
  );

  test('a table made in several batches keeps the order of its texts', async () => {
    const progress = [];
    const table = await embedder.embedAll(Array(20).fill(texts).flat(), (done) => progress.push(done));
    expect(progress.length).toBeGreaterThan(2);
    expect(progress.at(-1)).toBe(100);
    expect(largestDifference(table.toArray().flat(), Array(20).fill(vectors).flat(2))).toBeLessThan(2 ** -11);
    table.dispose();
  });

  test('a search ranks by its cosines', async () => {
    const table = await embedder.embedAll(texts);
    const expected = vectors.map((vector, row) => ({ row, score: dot(vector, vectors[2]) }));
    expected.sort((a, b) => b.score - a.score);
    expect(embedder.search(table, texts[2], 3)).toEqual(
      expected.slice(0, 3).map(({ row, score }) => ({ row, score: expect.closeTo(score, 3) })),
    );
    table.dispose();
  });
});

describe('the heap is as it was after', () => {
  test('embedding that is stopped', async () => {
    const before = ht.memory().totalCount;
    await expect(embedder.embedAll(texts, () => Promise.reject(new Error('stop')))).rejects.toThrow('stop');
    expect(ht.memory().totalCount).toBe(before);
  });

  test.each([
    ['config.json', { model_type: 'mpnet' }, 'has model_type "mpnet", and this example runs only "bert"'],
    ['config.json', { num_hidden_layers: 3 }, 'no tensor named encoder.layer.2.'],
    ['1_Pooling/config.json', { pooling_mode_mean_tokens: false }, 'does not use mean pooling'],
  ])('refusing a %s with %j', async (file, settings, message) => {
    const before = ht.memory().totalCount;
    await expect(Embedder.load(withSettings(folder, file, settings))).rejects.toThrow(message);
    expect(ht.memory().totalCount).toBe(before);
  });
});

test.each([
  ['One here. And two!\r\n\r\n---\nThree?', ['One here.', 'And two!', 'Three?']],
  ['apples\npears\nplums', ['apples', 'pears', 'plums']],
  [
    'This line is long enough to have been wrapped by an editor, so\nit goes on. Next.',
    ['This line is long enough to have been wrapped by an editor, so it goes on.', 'Next.'],
  ],
  [' \n', []],
])('%j is split into passages', (text, passages) => {
  expect(splitPassages(text)).toEqual(passages);
});
