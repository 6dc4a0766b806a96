import { filesOf } from '../support/hub.js';
import { describeDemo } from './demo.js';

const titles = (demo) => demo.page.locator('#stored b').allTextContents();

describeDemo('Storage', (open) => {
  test('it lists what is stored, and clears one thing or all', async () => {
    const demo = await open('storage');
    await demo.seen('#stored-total', 'Nothing is stored.');
    await demo.page.evaluate(async () => {
      localStorage.setItem('another app', 'stays');
      await (await caches.open('halftensor/models:another/app')).put('/weights', new Response('stay'));
    });
    await demo.goTo('Search');
    await demo.page.fill('#text-input', 'Rain');
    await demo.press('Embed the texts');
    await demo.text('#text-matches');
    await demo.goTo('Generate');
    await demo.press('Send');
    await demo.text('.turn[aria-busy=false]');

    await demo.goTo('Storage');
    await demo.seen('#stored', '1 text of yours, and vectors of passages');
    expect(await titles(demo)).toEqual(['Search', 'MiniLM', 'SmolLM2-135M']);
    const kilobytes = parseFloat((await demo.rows('#stored li'))[2][1]);
    const files = Object.values(filesOf('tiny-llama')).reduce((sum, { length }) => sum + length, 0);
    expect((1000 * kilobytes) / files).toBeCloseTo(1, 1);
    expect(await demo.layoutFaults()).toEqual([]);

    await demo.press('Clear MiniLM');
    await demo.seen('#storage-status', 'Cleared');
    expect(await titles(demo)).toEqual(['Search', 'SmolLM2-135M']);
    // With its model gone, Search waits to be asked.
    await demo.page.reload();
    demo.hub.requests = [];
    await demo.goTo('Search');
    await demo.heapBecomes('0 B');
    expect([demo.hub.requests, await demo.page.inputValue('#text-input')]).toEqual([[], 'Rain']);
    await demo.press('Embed the texts');
    await demo.text('#text-matches');

    await demo.goTo('Storage');
    await demo.text('#stored', 'MiniLM');
    demo.page.once('dialog', (dialog) => dialog.dismiss());
    await demo.press('Clear everything');
    expect(await titles(demo)).toHaveLength(3);
    demo.page.once('dialog', (dialog) => dialog.accept());
    await demo.press('Clear everything');
    await demo.seen('#stored-total', 'Nothing is stored.');
    const left = await demo.page.evaluate(async () => [
      Object.keys(localStorage),
      await caches.keys(),
      await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
    ]);
    expect(left).toEqual([['another app'], ['halftensor/models:another/app'], []]);
    await demo.goTo('Search');
    expect([await demo.options('#text-choice'), await demo.page.isHidden('#text-result')]).toEqual([
      ['Sample'],
      true,
    ]);
  });
});
