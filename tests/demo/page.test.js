import { readFileSync } from 'node:fs';
import { describeDemo } from './demo.js';

const PARTS = ['Inspect', 'Search', 'Generate', 'Media', 'Precision', 'Speed', 'Storage'];

describeDemo('The demo page', (open) => {
  test('Speed can be cancelled, then races to a chart and a table', async () => {
    const demo = await open('speed');
    await demo.text('#race-rows');
    await demo.pressAndCancel('Start the race', '#race-status', '#race-status', 'Timing');
    await demo.heapBecomes('0 B');

    const emptyChart = await demo.paintedPixels('#race-chart');
    await demo.press('Start the race');
    await demo.text('#race-note', 'ran on 1 thread');
    await demo.seen('#race-table');
    const row = [/\w/, /^\d+\.\d×$/, /^[\d.]+ ms$/, /^[\d.]+ ms$/, /\w/].map((cell) =>
      expect.stringMatching(cell),
    );
    expect(await demo.rows('#race-rows tr')).toEqual(Array(5).fill(row));
    expect(await demo.paintedPixels('#race-chart')).toBeGreaterThan(emptyChart + 5000);
    await demo.heapBecomes('0 B');
  });

  test('the keyboard reaches the parts, the sample and its tensors', async () => {
    const demo = await open('inspect');
    const { keyboard } = demo.page;
    const tabTo = async (selector) => {
      for (let presses = 0; presses < 30; presses++) {
        await keyboard.press('Tab');
        if (await demo.page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
      }
      throw new Error(`Tab never reaches ${selector}`);
    };
    await tabTo('#inspect-sample');
    await keyboard.press('Enter');
    const first = await demo.text('#tensor-name');
    await tabTo('#inspect-file');
    await tabTo('.pick input');
    await keyboard.press('ArrowDown');
    await demo.page.locator('#tensor-name', { hasNotText: first }).waitFor();
    await tabTo('[aria-label="Keep dense.weight"]');
    await tabTo('nav [href="#precision"]');
    await keyboard.press('Enter');
    await tabTo('#number');
    expect(await demo.text('nav [aria-current]')).toBe('Precision');
  });

  test('each part opens at its top, and fits the screen with the heap gauge in view', async () => {
    const demo = await open('storage');
    for (const name of PARTS) {
      await demo.page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      await demo.goTo(name);
      expect({ name, top: await demo.page.evaluate('scrollY') }).toEqual({ name, top: 0 });
      expect(await demo.layoutFaults()).toEqual([]);
      await demo.page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      expect((await demo.page.locator('#heap').boundingBox()).y).toBeGreaterThanOrEqual(0);
    }
    await demo.page.goBack();
    await demo.text('[data-part=speed]');
    expect(await demo.page.evaluate('scrollY')).toBe(0);
  });

  test.each([
    ['binary', '**/*.wasm', /^This page could not start its library\. Reload it/],
    ['worker', '**/assets/worker-*.js', /^The worker that computes for this page has failed\./],
  ])('a %s that fails to load stops each job, with a plain message', async (_, pattern, message) => {
    const demo = await open('inspect');
    let refuse;
    const isRefused = new Promise((resolve) => (refuse = resolve));
    await demo.page.context().route(pattern, (route) => isRefused.then(() => route.fulfill({ status: 404 })));
    await demo.page.reload({ waitUntil: 'domcontentloaded' });
    await demo.press('Try a sample');
    await demo.text('#inspect-status', 'Starting');
    refuse();
    await demo.error('#inspect-status', message);
    await demo.goTo('Generate');
    await demo.seen('#failure', message);
    await demo.press('Send');
    await demo.error('#generate-status', message);
    demo.forgiveFailedRequests();
  });

  test("the footer gives the README's steps to install", async () => {
    const demo = await open('inspect');
    const steps = await demo.page.locator('footer code').allTextContents();
    const { name, version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(steps).toEqual([
      expect.stringContaining('npm pack'),
      expect.stringContaining(`${name}-${version}.tgz`),
    ]);
    for (const step of steps) expect(readFileSync('README.md', 'utf8')).toContain(step);
  });

  test('the page follows the colour scheme', async () => {
    const demo = await open('inspect', { colorScheme: 'light' });
    const red = () =>
      demo.page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await red()).toBeGreaterThan(200);
    await demo.page.emulateMedia({ colorScheme: 'dark' });
    expect(await red()).toBeLessThan(50);
  });
});
