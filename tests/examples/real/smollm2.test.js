import * as ht from 'halftensor';
import { Chat, DEFAULT_CHAT_MODEL } from '../../../examples/models/chat.js';
import { generate } from '../../../examples/models/generate.js';
import { modelFolder } from '../../../examples/node/model-folder.js';
import { collect, reference } from '../support.js';

await ht.init();
const chat = await Chat.load(modelFolder(DEFAULT_CHAT_MODEL));

test.each(reference('smollm2'))(
  "SmolLM2 gives PyTorch's 32 greedy tokens for $message",
  async ({ message, prompt, tokens }) => {
    expect(chat.tokenize(message)).toEqual(prompt);
    expect(await collect(generate(chat.model, prompt, { maxTokens: 32 }))).toEqual(tokens);
  },
);
