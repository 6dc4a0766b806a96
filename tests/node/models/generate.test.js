// How a reply ends, is sampled, reuses the cache and is given up. The expected replies are PyTorch's.
import * as ht from 'halftensor';
import { loadLanguageModel } from 'halftensor/models';
import { fixturePath, reference, replyOf, valuesOf, withModel } from './support.js';

await ht.init();

const LLAMA = fixturePath('tiny-llama');
const [hi, sky, long] = reference('tiny-llama').map((each) => ({
  ...each,
  chat: [{ role: 'user', content: each.message }],
}));
const tokensOf = async (...request) => (await replyOf(...request)).tokens;

let model;
beforeEach(async () => void (model = await loadLanguageModel(LLAMA)));
afterEach(() => {
  model.dispose();
  expect(ht.memory().totalBytes).toBe(0);
});

describe('the end of a reply', () => {
  test('is marked on the last item alone', async () => {
    const items = [];
    for await (const item of model.generate(hi.chat, { maxTokens: 2 })) items.push(item);
    expect(items).toStrictEqual([
      { text: hi.text[0], token: hi.tokens[0] },
      { text: hi.text[1], token: hi.tokens[1], finishReason: 'length' },
    ]);
  });

  test('comes when the context is full', () =>
    withModel(loadLanguageModel(LLAMA, { contextLength: hi.prompt.length + 5 }), async (short) => {
      expect(await replyOf(short, hi.chat)).toMatchObject({
        tokens: hi.tokens.slice(0, 5),
        finishReason: 'length',
      });
    }));

  // The reply has "~\e", "~S" and then "~\k~~er", whose "er" is one token.
  test.each(['~\\k', '~~e', 'H', ['zzz', 'r\f', '~S']])('is before the first of %j', async (stop) => {
    const end = Math.min(
      ...[stop]
        .flat()
        .map((text) => hi.text.indexOf(text))
        .filter((index) => index >= 0),
    );
    expect(await replyOf(model, hi.chat, { stop, maxTokens: 32 })).toMatchObject({
      text: hi.text.slice(0, end),
      finishReason: 'stop',
    });
  });

  test('gives up what only began a stop text', async () => {
    const reply = await replyOf(model, hi.chat, { stop: ['~\\z', `${hi.text.slice(-3)}z`], maxTokens: 32 });
    expect(reply).toMatchObject({ text: hi.text, finishReason: 'length' });
  });
});

describe('sampling', () => {
  const draw = (options) => tokensOf(model, hi.chat, { maxTokens: 32, ...options });

  test('repeats for a seed, and differs for another or none', async () => {
    const first = await draw({ temperature: 2, seed: 1 });
    expect(await draw({ temperature: 2, seed: 1 })).toEqual(first);
    expect(await draw({ temperature: 2, seed: 2 })).not.toEqual(first);
    expect(await draw({ temperature: 50 })).not.toEqual(await draw({ temperature: 50 }));
  });

  test.each([{ topK: 1 }, { topP: 0 }, { minP: 1 }])('with %j leaves only the likeliest', async (filter) => {
    expect(await draw({ temperature: 5, ...filter })).toEqual(hi.tokens);
  });

  test('is turned on by a filter alone', async () => {
    expect(await draw({ topK: 50, seed: 3 })).toEqual(await draw({ topK: 50, temperature: 1, seed: 3 }));
    expect(await draw({ topK: 50, seed: 3 })).not.toEqual(hi.tokens);
  });

  test('takes the largest seed', async () => {
    expect((await draw({ temperature: 1, seed: Number.MAX_SAFE_INTEGER })).length).toBeGreaterThan(0);
  });
});

describe('the cache', () => {
  async function readFrom(input) {
    const reports = [];
    await replyOf(model, input, { maxTokens: 4, onProgress: (report) => reports.push(report) });
    const { length } = model.tokenize(input);
    expect(reports.at(-1)).toEqual({ loaded: length, total: length });
    return reports[0].loaded;
  }

  test('spares what the last prompt shares with this one', async () => {
    expect(await readFrom(long.chat)).toBe(0);
    expect(await readFrom(long.chat)).toBe(long.prompt.length - 1);
    expect(await readFrom(hi.chat)).toBe(hi.prompt.findIndex((id, index) => id !== long.prompt[index]));
  });

  test('is back once the last item is out, even if the loop never ends', async () => {
    await model.generate(long.chat, { maxTokens: 1 }).next();
    expect(await readFrom(long.chat)).toBe(long.prompt.length - 1);
  });

  test('grows without changing a token', async () => {
    const prompt = model.tokenize(hi.chat);
    const tokens = await tokensOf(model, hi.chat, { maxTokens: 300 });
    expect(tokens.length).toBeGreaterThan(128);
    const ids = [...prompt, ...tokens.slice(0, -1)];
    const best = ht.scope(() => model.logits(ids).argMax(-1).toArray());
    expect(tokens).toEqual(best.slice(prompt.length - 1));
  });

  test('takes half the memory in 16 bits', async () => {
    const cacheBytes = (cacheDType) =>
      withModel(loadLanguageModel(LLAMA, { cacheDType }), async (other) => {
        const before = ht.memory().totalBytes;
        await replyOf(other, hi.chat, { maxTokens: 1 });
        return ht.memory().totalBytes - before;
      });
    const wide = await cacheBytes(undefined);
    expect(wide).toBeGreaterThan(0);
    expect([await cacheBytes('float16'), await cacheBytes('bfloat16')]).toEqual([wide / 2, wide / 2]);
  });
});

describe('generations', () => {
  const options = { maxTokens: 32 };

  test('that run at once each give their own reply', async () => {
    const replies = await Promise.all([hi, long, sky, hi].map(({ chat }) => tokensOf(model, chat, options)));
    expect(replies).toEqual([hi.tokens, long.tokens, sky.tokens, hi.tokens]);
  });

  test('that are paused, left or dropped do not disturb the next', async () => {
    const paused = model.generate(hi.chat, options);
    const tokens = [(await paused.next()).value.token];
    await model.generate(sky.chat).next();
    for await (const { token } of model.generate(long.chat)) if (token === long.tokens[2]) break;
    expect(await tokensOf(model, long.chat, options)).toEqual(long.tokens);
    for await (const { token } of paused) tokens.push(token);
    expect(tokens).toEqual(hi.tokens);
  });

  test('that are cancelled at any step leave the cache right', async () => {
    for (let steps = 0; steps < 14; steps++) {
      let left = steps;
      const signal = {
        throwIfAborted() {
          if (left-- === 0) throw new Error('enough');
        },
      };
      await tokensOf(model, hi.chat, { maxTokens: 1 });
      await expect(tokensOf(model, long.chat, { signal })).rejects.toThrow('enough');
      expect(await tokensOf(model, long.chat, { maxTokens: 3 })).toEqual(long.tokens.slice(0, 3));
    }
  });

  test('fail once the model is disposed', async () => {
    const reply = model.generate(hi.chat);
    await reply.next();
    model.dispose();
    await expect(reply.next()).rejects.toMatchObject({ code: 'DISPOSED' });
    await expect(model.generate(hi.chat).next()).rejects.toMatchObject({ code: 'DISPOSED' });
    expect(() => model.logits([1])).toThrow('logits: the model has been disposed');
  });
});

describe('bad arguments', () => {
  test.each([
    ['a', { max_tokens: 3 }, /unknown option "max_tokens"; it takes maxTokens/],
    ['a', { maxTokens: 0 }, /maxTokens must be/],
    ['a', { temperature: -1 }, /temperature must be/],
    ['a', { topK: 1.5 }, /topK must be/],
    ['a', { topP: 90 }, /topP must be from 0 to 1/],
    ['a', { minP: NaN }, /minP must be/],
    ['a', { repetitionPenalty: 0 }, /repetitionPenalty must be above 0/],
    ['a', { seed: -1 }, /seed must be/],
    ['a', { stop: ['a', ''] }, /stop must be/],
    ['a', { templateVariables: 'a' }, /templateVariables must be an object/],
    ['', undefined, /no tokens/],
    [[], undefined, /a list of one or more/],
    [{ role: 'user', content: 'a' }, undefined, /a list of one or more/],
    [['a'], undefined, /each message must be/],
    [[{ role: 'user', text: 'a' }], undefined, /content must be a string/],
  ])('generate(%j, %j)', (input, options, message) =>
    expect(model.generate(input, options).next()).rejects.toMatchObject({
      code: 'ARGUMENT',
      message: expect.stringMatching(RegExp(`^generate: .*${message.source}`)),
    }),
  );

  test('a prompt must leave room for one token', async () => {
    expect(await tokensOf(model, '1'.repeat(1023))).toHaveLength(1);
    for (const input of ['1'.repeat(1024), [{ role: 'user', content: 'a word '.repeat(1e6) }]]) {
      await expect(model.generate(input).next()).rejects.toThrow(/too long.*context of 1024 tokens/);
    }
  });

  test.each([[[-1]], [[272]], [[0.5]], ['ab'], [Array(1025).fill(1)]])('logits, case %#', (ids) => {
    expect(() => model.logits(ids)).toThrow(expect.objectContaining({ code: 'ARGUMENT' }));
  });

  test('logits takes a typed array or no ids, and its result joins a scope', () => {
    expect(valuesOf(model.logits(Int32Array.of(5, 9)), [2, 272])).toEqual(
      valuesOf(model.logits([5, 9]), [2, 272]),
    );
    expect(valuesOf(model.logits([]), [0, 272])).toEqual([]);
    let inside;
    ht.scope(() => void (inside = model.logits([5])));
    expect(inside.isDisposed).toBe(true);
  });
});
