// Tiny decoders against transformers. tests/fixtures/models/decoder_cases.py defines the cases.
import { loadLanguageModel } from 'halftensor/models';
import * as ht from 'halftensor';
import {
  FLOAT32_ERROR,
  expectConversation,
  fixturePath,
  fromRecipe,
  keptLogits,
  largestError,
  reference,
  replyOf,
  rmsError,
  unpack,
  withModel,
} from './support.js';

await ht.init();

const cases = reference('decoders');
const { inputs, maxTokens, folders, conversation, penalties, caches } = cases;
const llama = folders.find(({ name }) => name === 'Llama');
const withLlama = (options, work) => withModel(loadLanguageModel(fixturePath('tiny-llama'), options), work);

// The files hold bfloat16, which widens exactly, so both must meet the same bound.
describe.each([
  ['as stored', {}],
  ['in float32', { weights: 'float32' }],
])('with weights %s', (_, options) => {
  test.each(folders)(
    '$name gives the logits and replies',
    async ({ recipe, vocabulary, logits, replies }) => {
      await withModel(loadLanguageModel(await fromRecipe(recipe), options), async (model) => {
        expect(largestError(keptLogits(model, cases, vocabulary), unpack(logits))).toBeLessThan(
          FLOAT32_ERROR,
        );
        for (const [index, input] of inputs.entries()) {
          expect(await replyOf(model, input, { maxTokens })).toEqual(replies[index]);
        }
      });
    },
  );
});

describe('what earlier calls left in the cache changes no reply', () => {
  test('in a chat of several turns', () =>
    withLlama({}, (model) => expectConversation(model, conversation, maxTokens)));

  test('in a chat that starts again', () =>
    withLlama({}, async (model) => {
      await expectConversation(model, conversation.slice(0, 3), maxTokens);
      await expectConversation(model, conversation, maxTokens);
    }));

  test('for the same prompt twice, or after logits', () =>
    withLlama({}, async (model) => {
      const ask = () => replyOf(model, inputs[0], { maxTokens });
      expect([await ask(), await ask()]).toEqual([llama.replies[0], llama.replies[0]]);
      const logits = keptLogits(model, cases, llama.vocabulary);
      expect(largestError(logits, unpack(llama.logits))).toBeLessThan(FLOAT32_ERROR);
      expect(await ask()).toEqual(llama.replies[0]);
    }));

  test('for prompts that share only a start', () =>
    withLlama({}, async (model) => {
      for (const { message, ...expected } of reference('tiny-llama')) {
        expect(await replyOf(model, [{ role: 'user', content: message }], { maxTokens: 32 })).toEqual(
          expected,
        );
      }
    }));
});

test.each(penalties)("a repetitionPenalty of $penalty is transformers'", ({ penalty, ...expected }) =>
  withLlama({}, async (model) => {
    const options = { maxTokens: expected.tokens.length, repetitionPenalty: penalty };
    expect(await replyOf(model, inputs[1], options)).toEqual(expected);
  }),
);

test.each(caches)(
  'a $dtype cache costs what rounding keys and values costs PyTorch',
  ({ dtype, logits, reply }) =>
    withLlama({ cacheDType: dtype }, async (model) => {
      // A value near a tie may round the other way, so the two are compared by their distance from float32.
      const exact = unpack(llama.logits);
      const ratio =
        rmsError(keptLogits(model, cases, llama.vocabulary), exact) / rmsError(unpack(logits), exact);
      expect(ratio).toBeGreaterThan(0.5);
      expect(ratio).toBeLessThan(2);
      expect(await replyOf(model, inputs[0], { maxTokens })).toEqual(reply);
    }),
);
