// Real embedders and a reranker, by their names on the hub, against sentence-transformers.
import * as ht from 'halftensor';
import { loadEmbedder, loadReranker } from 'halftensor/models';
import { dot, reference, unpack, valuesOf, withModel } from '../node/models/support.js';
import { realGguf } from '../support/real-models.js';
import { LONG, report } from './support.js';

await ht.init();
const { embedders, reranker } = reference('real-encoders');

const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

/** The least cosine with the expected vectors, over texts that are embedded together and one at a time. */
async function leastCosine(model, cases) {
  const texts = cases.map(({ text }) => text);
  expect(texts.map((text) => model.tokenize(text))).toEqual(cases.map(({ ids }) => ids));
  const vectors = valuesOf(await model.embed(texts), [texts.length, model.dimensions]);
  for (const text of texts) vectors.push(valuesOf(await model.embed(text), [model.dimensions]));
  const cosines = vectors.map((found, index) => {
    const expected = unpack(cases[index % cases.length].vector);
    // A cosine would not notice a missing or a surplus Normalize.
    expect(Math.hypot(...found) / Math.hypot(...expected)).toBeCloseTo(1, 1);
    return cosine(found, expected);
  });
  return Math.min(...cosines);
}

describe.each([
  ['float16', 0.9999],
  ['q8_0', 0.998],
])('in %s, the cosine with sentence-transformers is at least %d', (weights, least) => {
  test.each(embedders)(
    'for $name',
    async ({ name, cases }) => {
      const found = await withModel(loadEmbedder(name, { weights }), (model) => leastCosine(model, cases));
      report(`${name} in ${weights}, least cosine`, found.toFixed(7));
      expect(found).toBeGreaterThanOrEqual(least);
    },
    LONG,
  );

  test(
    "for llama.cpp's file of MiniLM",
    async () => {
      const { name, cases } = embedders[0];
      const file = await realGguf(name, weights === 'float16' ? 'f16' : weights);
      // The file does not hold the length at which sentence-transformers cuts a text.
      const uncut = cases.filter(({ ids }) => ids.length < 256);
      const found = await withModel(loadEmbedder(file), (model) => leastCosine(model, uncut));
      report(`${name} as a GGUF in ${weights}, least cosine`, found.toFixed(7));
      expect(found).toBeGreaterThanOrEqual(least);
    },
    LONG,
  );
});

// Logits reach 12, and the bounds are that times the error of the 38 matrices in series: 2^-11 each in float16.
test.each([
  ['float32', 12 * 2e-5],
  ['float16', 12 * Math.sqrt(38) * 2 ** -11],
])(
  `${reranker.name} in %s gives the logits and the order`,
  async (weights, bound) => {
    const { name, queries, passages, scores } = reranker;
    const errors = await withModel(loadReranker(name, { weights }), async (model) => {
      const found = [];
      for (const [row, query] of queries.entries()) {
        const ranked = await model.rank(query, passages);
        const order = [...passages.keys()].sort((a, b) => scores[row][b] - scores[row][a]);
        expect(ranked.map(({ index }) => index)).toEqual(order);
        found.push(...ranked.map(({ index, score }) => Math.abs(score - scores[row][index])));
      }
      return found;
    });
    report(`${name} in ${weights}, largest error of a logit`, Math.max(...errors).toPrecision(2));
    expect(Math.max(...errors)).toBeLessThan(bound);
  },
  LONG,
);
