// Tiny encoders against sentence-transformers. tests/fixtures/models/encoder_cases.py defines the cases.
import { loadEmbedder, loadReranker } from 'halftensor/models';
import * as ht from 'halftensor';
import {
  FLOAT32_ERROR,
  fixturePath,
  fromRecipe,
  largestError,
  reference,
  rmsError,
  unpack,
  valuesOf,
  withModel,
} from './support.js';

await ht.init();

const { texts, embedders, queries, passages, rerankers } = reference('encoders');
const EXACT = { weights: 'float32' };
const families = embedders.filter(({ ids }) => ids);

const embedded = async (model, options, width) =>
  valuesOf(await model.embed(texts, options), [texts.length, width]).flat();

describe('an embedder', () => {
  test.each(embedders)('gives the vectors for $name', async ({ recipe, dimensions, maxTokens, calls }) => {
    await withModel(loadEmbedder(await fromRecipe(recipe), EXACT), async (model) => {
      expect([model.dimensions, model.maxTokens]).toEqual([dimensions, maxTokens]);
      for (const { options, vectors } of calls) {
        const found = await embedded(model, options, options.dimensions ?? dimensions);
        expect(largestError(found, unpack(vectors))).toBeLessThan(FLOAT32_ERROR);
      }
    });
  });

  test.each(families)('tokenises for $name', async ({ recipe, ids }) => {
    await withModel(loadEmbedder(await fromRecipe(recipe)), (model) => {
      expect(texts.map((text) => model.tokenize(text))).toEqual(ids);
    });
  });

  test.each(families)('embeds one text at a time for $name', async ({ recipe, dimensions, calls }) => {
    await withModel(loadEmbedder(await fromRecipe(recipe), EXACT), async (model) => {
      const found = [];
      for (const text of texts) found.push(...valuesOf(await model.embed(text), [dimensions]));
      expect(largestError(found, unpack(calls[0].vectors))).toBeLessThan(FLOAT32_ERROR);
    });
  });

  test('keeps the order of more texts than fit one batch', async () => {
    const cases = reference('tiny-bert');
    const many = Array.from(
      { length: 300 },
      (_, index) => cases[(index * index + (index >> 3)) % cases.length],
    );
    await withModel(loadEmbedder(fixturePath('tiny-bert'), EXACT), async (model) => {
      const found = valuesOf(await model.embed(many.map(({ text }) => text)), [
        many.length,
        model.dimensions,
      ]);
      const expected = many.flatMap(({ vector }) => unpack(vector));
      expect(largestError(found.flat(), expected)).toBeLessThan(FLOAT32_ERROR);
    });
  });

  // A weight rounded to p bits is off by at most 2^-p. The 13 matrices in series add such errors in squares.
  describe.each([
    ['by default', {}, Math.sqrt(13) * 2 ** -11],
    ['in bfloat16', { weights: 'bfloat16' }, Math.sqrt(13) * 2 ** -8],
    ['in q8_0', { weights: 'q8_0' }, Math.sqrt(2 * 13) * 2 ** -7],
  ])('%s', (_, options, bound) => {
    test.each(families)('is within rounding for $name', async ({ recipe, dimensions, calls }) => {
      await withModel(loadEmbedder(await fromRecipe(recipe), options), async (model) => {
        expect(rmsError(await embedded(model, {}, dimensions), unpack(calls[0].vectors))).toBeLessThan(bound);
      });
    });
  });
});

describe('a reranker', () => {
  test.each(rerankers)("gives the cross-encoder's logits for $name", async ({ recipe, scores }) => {
    await withModel(loadReranker(await fromRecipe(recipe), EXACT), async (model) => {
      for (const [row, query] of queries.entries()) {
        const ranked = await model.rank(query, passages);
        const found = ranked.map(({ score }) => score);
        expect(found).toEqual(found.toSorted((a, b) => b - a));
        expect(ranked.map(({ index }) => index).sort()).toEqual([...passages.keys()]);
        const expected = ranked.map(({ index }) => scores[row][index]);
        expect(largestError(found, expected)).toBeLessThan(FLOAT32_ERROR);
      }
    });
  });

  test('by default gives the best few in the same order', async () => {
    const { recipe, scores } = rerankers.find(({ name }) => name === 'BERT');
    const best = [...passages.keys()].sort((a, b) => scores[0][b] - scores[0][a]).slice(0, 2);
    await withModel(loadReranker(await fromRecipe(recipe)), async (model) => {
      expect((await model.rank(queries[0], passages, { topK: 2 })).map(({ index }) => index)).toEqual(best);
    });
  });
});
