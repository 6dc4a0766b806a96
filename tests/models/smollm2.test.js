// SmolLM2's greedy tokens, against PyTorch's in float32.
import * as ht from 'halftensor';
import { loadLanguageModel } from 'halftensor/models';
import { expectConversation, reference, replyOf } from '../node/models/support.js';
import { SMOLLM2, smollm2Gguf } from '../support/real-models.js';
import { LONG } from './support.js';

await ht.init();
const { replies, conversation } = reference('smollm2');
const maxTokens = 32;

describe.each([
  ['by its name on the hub', () => SMOLLM2],
  ["from llama.cpp's float16 file", () => smollm2Gguf('f16')],
])('SmolLM2 %s', (_, source) => {
  let model;
  beforeAll(async () => {
    model = await loadLanguageModel(await source());
  }, LONG);
  afterAll(() => model?.dispose());

  test.each(replies)('answers $message', async ({ message, ...expected }) => {
    expect(await replyOf(model, [{ role: 'user', content: message }], { maxTokens })).toEqual(expected);
  });

  test('chats over several turns', () => expectConversation(model, conversation, maxTokens));
});
