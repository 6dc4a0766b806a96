import { mkdirSync, writeFileSync } from 'node:fs';
import { fixturePath, reference, variantOf } from '../node/models/support.js';
import { describeDemo } from './demo.js';

const { conversation, maxTokens, ggufs } = reference('decoders');
const [first, stopping] = reference('tiny-llama');
// PyTorch's, with the weights rounded as in tiny-llama.gguf.
const IN_4_BITS = ggufs[0].replies[0].text;
const FOLDER = '#generate-model [webkitdirectory]';
const GGUF = '#generate-model input:not([webkitdirectory])';

async function send(demo, message, most) {
  await demo.page.fill('#max-tokens', String(most));
  await demo.page.fill('#prompt', message);
  await demo.press('Send');
}

/** Waits for this many turns to end, and gives the last: its answer, remarks and figures, which must be in view. */
async function turn(demo, count = 1) {
  const selector = `.turn:nth-child(${count})[aria-busy=false]`;
  await demo.seen(`${selector} > :last-child`);
  await demo.seen('#chat');
  const [[, answer, remarks, figures]] = await demo.rows(selector);
  return { answer, remarks, figures };
}

describeDemo('Generate', (open, scratch) => {
  async function openIn16Bits(options) {
    const demo = await open('generate', options);
    await demo.page.selectOption('#weights', '16 bits');
    return demo;
  }

  test.each([false, true])(
    "a chat has PyTorch's answers, by weights from a second origin (isolated: %s)",
    async (isolated) => {
      const demo = await openIn16Bits({ isolated });
      for (const [index, { message, text }] of conversation.entries()) {
        await send(demo, message, maxTokens);
        expect((await turn(demo, index + 1)).answer).toBe(text);
      }
      expect(demo.hub.cdn.requests).not.toEqual([]);
      await demo.press('New chat');
      await send(demo, first.message, 32);
      expect((await turn(demo)).answer).toBe(first.text);
    },
  );

  test('an answer that reaches "Most tokens" says so, and one that ends by itself does not', async () => {
    const demo = await openIn16Bits();
    await send(demo, stopping.message, 32);
    expect(await turn(demo)).toEqual({
      answer: stopping.text,
      remarks: '',
      figures: expect.stringMatching(/^26 tokens, [\d.]+ a second · SmolLM2-135M in 16 bits/),
    });
    await send(demo, 'Hi', 5);
    expect((await turn(demo, 2)).remarks).toBe(
      'Cut off at 5 tokens. Raise “Most tokens” for a longer answer.',
    );
  });

  test('a full context says so, and the chat goes on without its first turns', async () => {
    const demo = await openIn16Bits();
    await demo.page.setInputFiles(
      FOLDER,
      await variantOf('tiny-llama', { files: { 'config.json': { max_position_embeddings: 40 } } }),
    );
    await send(demo, 'Hi', 100);
    const { answer, remarks } = await turn(demo);
    expect(remarks).toBe("Cut off, as the model's context is full.");
    await send(demo, 'Hi', 100);
    expect(await turn(demo, 2)).toMatchObject({
      answer,
      remarks: expect.stringContaining('no room for the first turn'),
    });
    await send(demo, 'Too long. '.repeat(20), 100);
    await demo.error('#generate-status', 'too long');
    expect(await demo.page.inputValue('#prompt')).toBe('Too long. '.repeat(20));
  });

  test('8 and 4 bits take less memory, from the one download', async () => {
    const demo = await open('generate');
    const sizes = [];
    for (const bits of [16, 8, 4]) {
      await demo.page.selectOption('#weights', `${bits} bits`);
      await demo.press('New chat');
      await send(demo, stopping.message, maxTokens);
      const { answer, figures } = await turn(demo);
      sizes.push(Number(RegExp(`in ${bits} bits, ([\\d.]+) kB`).exec(figures)[1]));
      if (bits === 4) expect(answer).toBe(IN_4_BITS);
      if (bits < 16) expect(demo.hub.cdn.requests).toEqual([]);
      demo.hub.cdn.requests = [];
    }
    // 8.5 and 4.5 bits, and the few vectors that stay float32.
    expect(sizes.map((size) => size / sizes[0])).toEqual(
      [1, 8.5 / 16, 4.5 / 16].map((share) => expect.closeTo(share, 1)),
    );
  });

  test("the visitor's GGUF runs as it is stored, with no download, until they go back", async () => {
    const demo = await open('generate');
    await demo.page.setInputFiles(GGUF, fixturePath('tiny-llama.gguf'));
    await demo.seen('#generate-status', 'Using tiny-llama.gguf.');
    expect(await demo.page.isHidden('#weights')).toBe(true);
    await send(demo, stopping.message, maxTokens);
    expect(await turn(demo)).toMatchObject({
      answer: IN_4_BITS,
      figures: expect.stringContaining('tiny-llama.gguf'),
    });
    expect(demo.hub.requests).toEqual([]);
    await demo.press('Back to SmolLM2-135M');
    await send(demo, 'Hi', 2);
    expect((await turn(demo, 2)).figures).toContain('SmolLM2-135M in 8 bits');
  });

  test('Send waits for a folder that is loading, and downloads nothing', async () => {
    const demo = await openIn16Bits();
    await demo.page.fill('#prompt', first.message);
    await demo.page.fill('#max-tokens', '32');
    await demo.onceShown('#generate-status', 'Starting', '#generate-form .primary');
    await demo.page.setInputFiles(FOLDER, fixturePath('tiny-llama'));
    expect(await turn(demo)).toMatchObject({
      answer: first.text,
      figures: expect.stringContaining('tiny-llama in'),
    });
    expect(demo.hub.requests).toEqual([]);
  });

  test('a wrong folder or file gets plain words, and a Send that waited for it downloads nothing', async () => {
    const demo = await open('generate');
    mkdirSync(scratch('photos'), { recursive: true });
    writeFileSync(scratch('photos/cat.jpg'), 'Not a model');
    const withoutTemplate = await variantOf('tiny-llama', { files: { 'chat_template.jinja': null } });
    const ADVICE =
      'Choose a Llama, Qwen2 or Qwen3 that follows instructions: one GGUF file, or a folder with config.json';
    for (const [input, path, problem] of [
      [FOLDER, scratch('photos'), '“photos” is not a chat model that this page can run.'],
      [FOLDER, fixturePath('tiny-bert'), '“tiny-bert” is not a chat model that this page can run.'],
      [FOLDER, withoutTemplate, 'is not a chat model that this page can run.'],
      [GGUF, scratch('photos/cat.jpg'), '“cat.jpg” is damaged, or is not a chat model.'],
    ]) {
      await demo.onceShown('#generate-status', 'Starting', '#generate-form .primary');
      await demo.page.setInputFiles(input, path);
      await demo.error('#generate-status', `${problem} ${ADVICE}`);
    }
    await demo.heapBecomes('0 B');
    expect(demo.hub.requests).toEqual([]);
    expect(await demo.page.textContent('#chat')).toBe('');
    await demo.tap(demo.page.locator('#generate-status summary'));
    await demo.text('#generate-status details', /cat\.jpg.* is not/);
  });

  test('a download that hangs can be cancelled by keyboard, which gives the message back', async () => {
    const demo = await openIn16Bits();
    demo.hub.cdn.stallAt = 100;
    await send(demo, first.message, 32);
    await demo.seen('#generate-status', 'Downloading the weights');
    await demo.page.getByRole('button', { name: 'Cancel' }).press('Enter');
    await demo.text('#generate-status:focus', 'Cancelled.');
    expect(await demo.page.inputValue('#prompt')).toBe(first.message);
    demo.hub.cdn.stallAt = Infinity;
    await demo.press('Send');
    expect((await turn(demo)).answer).toBe(first.text);
  });

  test('an answer that is cancelled stays, and says that it was stopped', async () => {
    const demo = await openIn16Bits();
    await demo.onceShown('#chat', 'H~', '#generate-status button');
    await send(demo, first.message, 900);
    await demo.text('#generate-status', 'Cancelled.');
    expect((await turn(demo)).remarks).toBe('Stopped before its end. ');
  });
});
