import { dot, fixturePath, reference, unpack } from '../node/models/support.js';
import { describeInChromium } from '../support/browser.js';
import { useDemo } from './demo.js';

const cases = reference('tiny-bert').slice(0, 4);
const lines = cases.map(({ text }) => text).join('\n');

describeInChromium('Search', () => {
  const open = useDemo();

  test("pasted text is searched as one types, with PyTorch's scores", async () => {
    const demo = await open('search');
    await demo.page.fill('#text-input', lines);
    await demo.press('Embed the text');
    await demo.page.fill('#text-query', '');
    await demo.page.locator('#text-query').pressSequentially('Rain');
    await demo.text('#text-matches li', 'Rain1.000');
    const expected = cases.map(({ text, vector }) => [text, dot(unpack(vector), unpack(cases[1].vector))]);
    expected.sort((a, b) => b[1] - a[1]);
    const shown = (await demo.rows('#text-matches li')).map(([text, score]) => [text, Number(score)]);
    expect(shown).toEqual(expected.map(([text, score]) => [text, expect.closeTo(score, 2)]));
  });

  test('the model is downloaded only once', async () => {
    const demo = await open('search');
    await demo.press('Embed the text');
    await demo.text('#text-matches');
    expect(demo.downloads.splice(0)).toContainEqual(expect.stringContaining('model.safetensors'));
    await demo.page.reload();
    await demo.press('Embed the text');
    await demo.text('#text-matches');
    // The hub is only asked whether the model has changed.
    expect(demo.downloads).toEqual([expect.stringContaining('/api/models/')]);
  });

  test('a dropped file stays text, and a model can come from a folder', async () => {
    const demo = await open('search');
    await demo.page.setInputFiles('#text-model', fixturePath('tiny-bert'));
    await demo.text('#text-status', 'Using the model in tiny-bert');
    await demo.drop('#text-drop', 'photo.jpg', [0xff, 0xd8, 0xff]);
    await demo.text('#text-status', 'photo.jpg is not UTF-8 text');
    await demo.drop('#text-drop', 'notes.txt', Buffer.from('<u>café</u>'));
    await demo.text('#text-status', 'Read notes.txt');
    await demo.press('Embed the text');
    expect(await demo.text('#text-matches span')).toBe('<u>café</u>');
    expect(demo.downloads).toEqual([]);
  });

  test('a failed download gets a plain message, and can be tried again', async () => {
    const demo = await open('search');
    demo.hub = (route, serve) =>
      route.request().url().endsWith('.safetensors') ? route.abort() : serve(route);
    await demo.press('Embed the text');
    expect(await demo.text('#text-status[data-state=failed]')).toMatch(
      /^cannot fetch ".*\/model\.safetensors": /,
    );
    demo.forgiveFailedRequests();
    demo.hub = (route) =>
      route.fulfill({
        contentType: 'text/html',
        body: '<!doctype html>Sign in',
        headers: { 'access-control-allow-origin': '*' },
      });
    await demo.press('Embed the text');
    await demo.text('#text-status[data-state=failed]', /model\.safetensors.* is an HTML page/);
    demo.hub = (route, serve) => serve(route);
    await demo.press('Embed the text');
    await demo.text('#text-matches');
  });

  test('embedding can be cancelled', async () => {
    const demo = await open('search');
    await demo.page.fill('#text-input', 'A cat sat. '.repeat(20000));
    await demo.pressAndCancel('Embed the text', '#text-status', '#text-status', 'Embedding');
    expect(await demo.page.isHidden('#text-result')).toBe(true);
  });

  test('a million vectors are searched, on every core of an isolated page', async () => {
    const demo = await open('search', { isolated: true });
    await demo.text(
      '#features',
      `${Math.min(await demo.page.evaluate('navigator.hardwareConcurrency'), 8)} thread`,
    );
    await demo.page.selectOption('#vector-count', '1,000,000');
    await demo.press('Generate vectors');
    await demo.page.fill('#vector-query', '999999');
    await demo.text('#vector-matches li', 'Vector 999,9991.00');
    expect(await demo.figures('#vector-figures')).toMatchObject({
      Memory: '256 MB',
      Latency: expect.stringMatching(/^[\d.]+ ms$/),
    });
    expect(await demo.heapUsed()).toBe('256 MB');
    await demo.page.fill('#vector-query', '1000000');
    await demo.text('#vector-matches', 'from 0 to 999999');
  });

  test('cancelling the vectors gives their memory back, and others can then be searched', async () => {
    const demo = await open('search');
    await demo.page.selectOption('#vector-count', '1,000,000');
    await demo.page.selectOption('#vector-size', '384');
    await demo.pressAndCancel('Generate vectors', '#vector-status', '#heap-used', '768 MB');
    expect(await demo.heapUsed()).toBe('0 B');
    await demo.page.selectOption('#vector-count', '10,000');
    await demo.press('Generate vectors');
    await demo.text('#vector-matches li', /^Vector 42(1\.00|0\.99)/);
  });
});
