// What all models do around their arithmetic: holding weights, progress, cancellation, disposal and bad arguments.
import * as ht from 'halftensor';
import { loadEmbedder, loadLanguageModel, loadReranker } from 'halftensor/models';
import { fixturePath, fromRecipe, reference, valuesOf, variantOf, withModel } from './support.js';

await ht.init();

const BERT = fixturePath('tiny-bert');
const LLAMA = fixturePath('tiny-llama');
const crossEncoder = await fromRecipe(reference('encoders').rerankers[0].recipe);
const manyTexts = (count) => Array.from({ length: count }, (_, index) => `The cat sat on mat ${index}.`);
const heap = () => ht.memory().totalBytes;

let before;
beforeEach(() => void (before = heap()));
afterEach(() => expect(heap()).toBe(before));

describe('weights', () => {
  const bytesOf = (source, weights) =>
    withModel(loadEmbedder(source, { weights }), (model) => model.numBytes);
  // The table of words, and two layers of four square matrices and two that are twice as large.
  const MATRIX_VALUES = 83 * 32 + 2 * 8 * 32 * 32;
  const UP = 'encoder.layer.0.intermediate.dense.weight';

  test.each([
    [undefined, 16],
    ['bfloat16', 16],
    ['q8_0', 8.5],
    ['q4_0', 4.5],
    // These rows are shorter than a block of 256.
    ['q6_k', 8.5],
    ['q4_k', 4.5],
  ])('%s takes %d bits for each value of a matrix', async (weights, bits) => {
    expect((await bytesOf(BERT, 'float32')) - (await bytesOf(BERT, weights))).toBe(
      (MATRIX_VALUES * (32 - bits)) / 8,
    );
  });

  test('numBytes is what the heap holds', () =>
    withModel(loadEmbedder(BERT), (model) => expect(heap() - before).toBe(model.numBytes)));

  test.each([1e6, 1e-5])('a matrix of about %d stays float32', async (scale) => {
    const folder = await variantOf('tiny-bert', { tensors: (map) => map.set(UP, map.get(UP).mul(scale)) });
    expect((await bytesOf(folder)) - (await bytesOf(BERT))).toBe(64 * 32 * 2);
  });

  describe('a tied table', () => {
    const [WORDS, OUTPUT] = ['model.embed_tokens.weight', 'lm_head.weight'];
    const tied = { 'config.json': { tie_word_embeddings: true } };
    const sizeAndLogits = (source) =>
      withModel(loadLanguageModel(source), (model) => [
        model.numBytes,
        valuesOf(model.logits([5, 9]), [2, 272]),
      ]);

    test('is held once, under whichever names it is stored', async () => {
      const found = [];
      for (const names of [[WORDS], [OUTPUT], [WORDS, OUTPUT]]) {
        const tensors = (map) => {
          const table = map.get(WORDS);
          for (const name of [WORDS, OUTPUT]) map.delete(name);
          for (const name of names) map.set(name, table);
        };
        found.push(await sizeAndLogits(await variantOf('tiny-llama', { files: tied, tensors })));
      }
      expect(found).toEqual([found[0], found[0], found[0]]);
      expect((await sizeAndLogits(LLAMA))[0] - found[0][0]).toBe(272 * 32 * 2);
    });

    test('is not tied if the two that are stored differ, as in transformers', async () => {
      expect(await sizeAndLogits(await variantOf('tiny-llama', { files: tied }))).toEqual(
        await sizeAndLogits(LLAMA),
      );
    });
  });
});

describe('loading', () => {
  test('reports bytes that rise to their total', async () => {
    const reports = [];
    await withModel(loadLanguageModel(LLAMA, { onProgress: (report) => reports.push(report) }), () => {});
    const loaded = reports.map((report) => report.loaded);
    expect(loaded).toEqual(loaded.toSorted((a, b) => a - b));
    // Two tables, two layers' matrices and five norms, all bfloat16.
    const total = 2 * (2 * 272 * 32 + 2 * 9 * 32 * 32 + 5 * 32);
    expect(reports.at(-1)).toEqual({ stage: 'load', loaded: total, total });
  });

  test('can be cancelled halfway', async () => {
    const controller = new AbortController();
    const onProgress = ({ loaded, total }) => loaded > total / 2 && controller.abort('enough');
    await expect(loadEmbedder(BERT, { signal: controller.signal, onProgress })).rejects.toBe('enough');
  });
});

describe.each([
  [
    'embed',
    () => loadEmbedder(BERT),
    async (model, texts, options) => (await model.embed(texts, options)).dispose(),
  ],
  ['rank', () => loadReranker(crossEncoder), (model, texts, options) => model.rank('a cat', texts, options)],
])('%s', (op, load, run) => {
  test('counts texts', () =>
    withModel(load(), async (model) => {
      const reports = [];
      await run(model, manyTexts(100), { onProgress: (report) => reports.push(report) });
      expect(reports.length).toBeGreaterThan(2);
      expect(reports.at(-1)).toEqual({ loaded: 100, total: 100 });
    }));

  test('hears a timer that cancels it', () =>
    withModel(load(), async (model) => {
      const controller = new AbortController();
      setTimeout(() => controller.abort('enough'));
      await expect(run(model, manyTexts(100_000), { signal: controller.signal })).rejects.toBe('enough');
    }));

  test('fails if the model is disposed meanwhile, or before', async () => {
    const model = await load();
    const disposed = { code: 'DISPOSED' };
    await expect(run(model, manyTexts(100), { onProgress: () => model.dispose() })).rejects.toMatchObject(
      disposed,
    );
    await expect(run(model, [])).rejects.toMatchObject({
      ...disposed,
      message: `${op}: the model has been disposed`,
    });
    expect(() => model.tokenize('a')).toThrow('disposed');
    model[Symbol.dispose]();
  });

  test.each([
    [['a', 7], undefined, /each text must be a string, got 7/],
    [new Set(['a']), undefined, /the texts must be/],
    [['a'], { batchSize: 8 }, /unknown option "batchSize"/],
    [['a'], { signal: true }, /signal must be an AbortSignal/],
  ])('refuses %j with %j', (texts, options, message) =>
    withModel(load(), (model) => expect(run(model, texts, options)).rejects.toThrow(message)),
  );
});

describe('an embedder', () => {
  let model;
  beforeAll(async () => void (model = await loadEmbedder(BERT)));
  afterAll(() => model.dispose());

  test('gives no rows for no texts', async () => {
    expect(valuesOf(await model.embed([]), [0, 32])).toEqual([]);
  });

  test('serves calls at once, from the texts as they were', async () => {
    const texts = manyTexts(60);
    const alone = valuesOf(await model.embed(texts), [60, 32]);
    const calls = [model.embed(texts), model.embed(texts)];
    texts.fill('changed');
    for (const vectors of await Promise.all(calls)) expect(valuesOf(vectors, [60, 32])).toEqual(alone);
  });

  test("is not harmed by the end of a caller's scope", async () => {
    const [pending] = ht.scope(() => [model.embed('a cat')]);
    expect(valuesOf(await pending, [32])).toEqual(valuesOf(await model.embed('a cat'), [32]));
  });

  test('lets timers run between many short calls', async () => {
    let hasFired = false;
    setTimeout(() => (hasFired = true));
    for (let count = 0; count < 20_000 && !hasFired; count++) (await model.embed('a')).dispose();
    expect(hasFired).toBe(true);
  });

  test.each([
    [{ dimensions: 33 }, /dimensions must be from 1 to 32/],
    [{ dimensions: 0 }, /dimensions must be from 1 to 32/],
    [{ normalize: 'yes' }, /normalize must be true or false/],
    [{ promptName: 'title' }, /no prompt named "title"; it has "query", "document"/],
    [{ prompt: 'a', promptName: 'query' }, /not both/],
    [{ prompt: 7 }, /prompt must be a string/],
  ])('refuses %j', (options, message) => expect(model.embed('a', options)).rejects.toThrow(message));
});

test('a reranker takes no texts, a topK past the end, and ties', () =>
  withModel(loadReranker(crossEncoder, { weights: 'q8_0' }), async (model) => {
    expect(await model.rank('a', [])).toEqual([]);
    expect((await model.rank('a', ['b', 'b', 'b'], { topK: 9 })).map(({ index }) => index)).toEqual([
      0, 1, 2,
    ]);
    await expect(model.rank('a', ['b'], { topK: -1 })).rejects.toThrow(/topK/);
    await expect(model.rank(['a'], ['b'])).rejects.toThrow(/the query must be a string/);
  }));
