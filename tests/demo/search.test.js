import { mkdirSync, writeFileSync } from 'node:fs';
import { dot, fixturePath, reference, unpack } from '../node/models/support.js';
import { describeDemo } from './demo.js';

const cases = reference('tiny-bert').slice(0, 4);
const lines = cases.map(({ text }) => text).join('\n');
const LONG_TEXT = Array.from({ length: 20000 }, (_, count) => `The cat sat ${count} times.`).join('\n');

async function embed(demo, text) {
  if (text) await demo.page.fill('#text-input', text);
  await demo.press('Embed the texts');
  await demo.seen('#text-asking');
  await demo.seen('#text-matches li');
}

/** The text of each match, with any remark after it. */
const matches = async (demo) => (await demo.rows('#text-matches li')).map(([text]) => text).sort();

describeDemo('Search of texts', (open, scratch) => {
  test("pasted text is searched as one types, with PyTorch's scores", async () => {
    const demo = await open('search');
    await embed(demo, lines);
    await demo.page.fill('#text-query', '');
    await demo.page.locator('#text-query').pressSequentially('Rain');
    await demo.seen('#text-matches', 'Rain1.000');
    const expected = cases.map(({ text, vector }) => [text, dot(unpack(vector), unpack(cases[1].vector))]);
    expected.sort((a, b) => b[1] - a[1]);
    const shown = (await demo.rows('#text-matches li')).map(([text, score]) => [text, Number(score)]);
    expect(shown).toEqual(expected.map(([text, score]) => [text, expect.closeTo(score, 2)]));
  });

  test('texts, their vectors and the model all outlast a reload', async () => {
    const demo = await open('search');
    await demo.page.fill('#text-input', 'Rain');
    await demo.choose('#text-file', 'notes.txt', '\ufeff<u>café</u>\r\n');
    await demo.seen('#text-status', 'Added “notes.txt”');
    await embed(demo);
    const found = ['<u>café</u>notes.txt', 'RainRain'];
    expect(await matches(demo)).toEqual(found);
    expect(demo.hub.cdn.requests.splice(0)).not.toEqual([]);
    demo.hub.requests = [];

    await demo.page.reload();
    expect(await demo.figures('#text-figures')).toMatchObject({ Passages: '2', 'Newly embedded': '0' });
    expect(await matches(demo)).toEqual(found);
    expect(await demo.options('#text-choice')).toEqual(['Rain', 'notes.txt']);
    // The hub is only asked whether the model has changed.
    expect(demo.hub.requests.map(({ url }) => url)).toEqual([expect.stringContaining('/api/models/')]);

    demo.page.once('dialog', (dialog) => dialog.accept());
    await demo.press('Delete');
    await demo.press('New');
    await demo.page.keyboard.type('A draft');
    await demo.page.reload();
    expect(await demo.page.inputValue('#text-input')).toBe('A draft');
    await embed(demo);
    expect(await matches(demo)).toEqual(['A draftA draft', 'RainRain']);
    expect(await demo.figures('#text-figures')).toMatchObject({ 'Newly embedded': '1' });
  });

  test('results go when the text is edited, a file is opened, or the model changes', async () => {
    const demo = await open('search');
    for (const change of [
      () => demo.page.fill('#text-input', 'Rain'),
      () => demo.choose('#text-file', 'notes.txt', 'A cat sat.'),
      () => demo.page.setInputFiles('#text-model input', fixturePath('tiny-mpnet')),
    ]) {
      await embed(demo);
      await change();
      await demo.page.waitForSelector('#text-result', { state: 'hidden' });
    }
    await embed(demo);
    // The stored vectors were another model's.
    expect(await demo.figures('#text-figures')).toMatchObject({ Passages: '2', 'Newly embedded': '2' });
  });

  test('an edit during embedding stops it in the worker too, and so does Cancel', async () => {
    const demo = await open('search');
    await demo.choose('#text-file', 'long.txt', LONG_TEXT);
    await demo.text('#text-status', 'Added');
    await demo.onceShown('#text-status', 'Embedding', '#text-input');
    await demo.press('Embed the texts');
    await demo.page.waitForFunction(() => document.getElementById('text-input').value.endsWith(' '));
    expect(await demo.page.getAttribute('#text-status', 'data-state')).toBe('idle');
    expect(await demo.page.isHidden('#text-result')).toBe(true);
    await demo.pressAndCancel('Embed the texts', '#text-status', '#text-status', 'Embedding');
    expect(await demo.page.isHidden('#text-result')).toBe(true);
    // Had either job run on, it would have embedded this passage already.
    await embed(demo, LONG_TEXT.split('\n').at(-1));
    expect(await demo.figures('#text-figures')).toMatchObject({ Passages: '1', 'Newly embedded': '1' });
  });

  test('passages are worth reading, and a cut one says so', async () => {
    const demo = await open('search');
    await embed(demo, `Dr. Lee prefers trains.\n3. Pack a bag\n${'cat '.repeat(200)}`);
    expect(await matches(demo)).toEqual([
      '3. Pack a bag',
      'Dr. Lee prefers trains.',
      expect.stringMatching(/^(cat )+…Cut: the model read only its first \d+ tokens$/),
    ]);
  });

  test('Embed waits for a folder that is loading, even through an edit, and downloads nothing', async () => {
    const demo = await open('search');
    await demo.onceShown('#text-status', 'Starting', '#text-input');
    await demo.onceShown('#text-status', 'Starting', '#text-form .primary');
    await demo.page.setInputFiles('#text-model input', fixturePath('tiny-bert'));
    await demo.seen('#text-matches li');
    await demo.text('#text-model', 'The model is tiny-bert');
    expect(demo.hub.requests).toEqual([]);
  });

  test('what is no text, or no room for one, gets a plain message', async () => {
    const demo = await open('search');
    writeFileSync(scratch('photo.jpg'), Buffer.of(0xff, 0xd8, 0xff));
    mkdirSync(scratch('notes'), { recursive: true });
    await demo.drop('#text-drop h2', scratch('photo.jpg'));
    await demo.error('#text-status', '“photo.jpg” is not UTF-8 text');
    await demo.drop('#text-drop h2', scratch('notes'));
    await demo.error('#text-status', '“notes” is a folder');
    await demo.choose('#text-file', 'book.txt', Buffer.alloc(1e6 + 1, 'a'));
    await demo.error('#text-status', '“book.txt” is over 1 MB');
    await demo.page.fill('#text-input', ' --- ');
    await demo.press('Embed the texts');
    await demo.error('#text-status', 'There are no words');
    expect(demo.hub.requests).toEqual([]);

    await demo.page.evaluate(() => {
      for (let size = 2 ** 23, key = 0; size >= 1; size /= 2) {
        try {
          localStorage.setItem(key++, 'x'.repeat(size));
        } catch {
          // Too much, so less is tried.
        }
      }
    });
    await embed(demo, lines);
    await demo.text('#text-unsaved', 'A reload will lose them');
  });

  test('a failed download gets a plain message, and can be tried again', async () => {
    const demo = await open('search');
    for (const [refuse, details] of [
      [(response) => response.writeHead(403).end(), /403/],
      [
        (response) => response.writeHead(200, { 'Content-Type': 'text/html' }).end('<!doctype html>Sign in'),
        /HTML page for .*model\.safetensors/,
      ],
    ]) {
      demo.hub.cdn.intercept = (_, response) => Boolean(refuse(response));
      await demo.press('Embed the texts');
      await demo.error(
        '#text-status',
        'MiniLM could not be downloaded. Check your connection, and try again.',
      );
      expect(await demo.page.textContent('#text-status details')).toMatch(details);
    }
    demo.forgiveFailedRequests();
    demo.hub.cdn.intercept = undefined;
    await embed(demo);
  });

  test('a second tab follows the texts, and searches without the stored index', async () => {
    const demo = await open('search');
    await embed(demo, 'Rain');
    const other = await demo.page.context().newPage();
    await other.goto(demo.page.url());
    await other.getByText('could not be stored').waitFor();
    expect(await other.textContent('#text-matches span')).toBe('Rain');
    await other.fill('#text-input', 'Snow');
    await demo.page.waitForSelector('#text-result', { state: 'hidden' });
    expect(await demo.page.inputValue('#text-input')).toBe('Snow');
    await other.close();
  });
});
