import * as ht from 'halftensor';
import { Chat } from '../../examples/models/chat.js';
import { choose, generate } from '../../examples/models/generate.js';
import { KvCache } from '../../examples/models/llama.js';
import { modelFolder } from '../../examples/node/model-folder.js';
import { skipIfSanitized } from '../support/skip.js';
import { collect, fixturePath, largestDifference, reference, unpack, withSettings } from './support.js';

await ht.init();
const folder = modelFolder(fixturePath('tiny-llama'));
const cases = reference('tiny-llama');
const chat = await Chat.load(folder);
const { model } = chat;
const endless = { maxTokens: 32, stopTokens: [] };

describe.each(cases)(
  'a tiny Llama against PyTorch, on $message',
  ({ message, prompt, tokens, text, ...logits }) => {
    test('applies the chat template', () => {
      expect(chat.tokenize(message)).toEqual(prompt);
    });

    test('gives its logits for the prompt, and through the cache 31 tokens later', () => {
      ht.scope(() => {
        const cache = new KvCache(model, prompt.length + 31);
        const steps = [prompt, ...tokens.slice(0, 31).map((token) => [token])];
        const found = steps.map((ids) => model.forward(ids, cache).toArray());
        expect(largestDifference(found[0], unpack(logits.firstLogits))).toBeLessThan(1e-4);
        expect(largestDifference(found[31], unpack(logits.lastLogits))).toBeLessThan(1e-4);
      });
    });

    test('gives its greedy tokens', async () => {
      expect(await collect(generate(model, prompt, endless))).toEqual(tokens);
    });

    test('streams its text, though tokens split characters', async () => {
      const pieces = await collect(chat.reply(message, endless));
      expect(pieces.map((piece) => piece.text).join('')).toBe(text);
    });
  },
);

describe('generating', () => {
  const [{ prompt, tokens }] = cases;

  test('keeps the weights as stored', () => {
    expect(model.weights.get('lm_head.weight').dtype).toBe('bfloat16');
  });

  test('ends before a stop token, and at the end of the context', async () => {
    const stopped = await collect(generate(model, prompt, { stopTokens: [tokens[5]] }));
    expect(stopped).toEqual(tokens.slice(0, tokens.indexOf(tokens[5])));
    expect(await collect(generate(model, Array(1020).fill(7), endless))).toHaveLength(4);
    await expect(collect(generate(model, Array(1024).fill(7)))).rejects.toThrow('takes 1 to 1023');
  });

  /** How many values a field of `memory()` takes over 500 tokens, after which the loop is left early. */
  async function valuesOver500Tokens(field) {
    const values = [];
    for await (const token of generate(model, prompt, { maxTokens: 600, stopTokens: [] })) {
      if (values.push({ token, ...ht.memory() }) === 500) break;
    }
    expect(values).toHaveLength(500);
    return new Set(values.map((use) => use[field])).size;
  }

  test('holds the same bytes over 500 tokens, and frees the cache when it is left early', async () => {
    const before = ht.memory().totalBytes;
    expect(await valuesOver500Tokens('totalBytes')).toBe(1);
    expect(ht.memory().totalBytes).toBe(before);
  });

  skipIfSanitized('ASan holds freed blocks back').test('does not grow the heap over 500 tokens', async () => {
    expect(await valuesOver500Tokens('physicalBytes')).toBe(1);
  });

  test('samples by the softmax of the logits over the temperature', () => {
    const counts = [0, 0, 0];
    ht.scope(() => {
      const logits = ht.tensor([0.1, 0.6, 0.3].map((chance) => 2 * Math.log(chance)));
      for (let seed = 0; seed < 4000; seed++) counts[choose(logits, 2, seed)]++;
    });
    // Four standard deviations of a share of 4000 draws.
    expect(
      largestDifference(
        counts.map((count) => count / 4000),
        [0.1, 0.6, 0.3],
      ),
    ).toBeLessThan(0.032);
  });

  test('repeats a sample for the same seed only', async () => {
    const sample = (seed) => collect(generate(model, prompt, { ...endless, temperature: 1, seed }));
    expect(await sample(1)).toEqual(await sample(1));
    expect(await sample(1)).not.toEqual(await sample(2));
  });
});

test.each([
  [{ attention_bias: true }, 'has attention_bias true'],
  [{ rope_scaling: { factor: 8 } }, 'has rope_scaling {"factor":8}'],
  [{ rope_parameters: { rope_type: 'llama3' } }, 'scales its rotary positions'],
])('a model with %j is refused, not run wrongly', async (settings, message) => {
  await expect(Chat.load(withSettings(folder, 'config.json', settings))).rejects.toThrow(message);
});
