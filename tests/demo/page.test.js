import { describeInChromium } from '../support/browser.js';
import { useDemo } from './demo.js';

describeInChromium('The demo page', () => {
  const open = useDemo();

  test('Precision shows the bits, stored value and error of each type', async () => {
    const demo = await open('precision');
    const type = (dtype, hasText) => demo.text(`[data-dtype=${dtype}]`, hasText);
    await demo.page.fill('#number', '0.1');
    expect(await type('float16', '0x2E66')).toMatch(/0\.0999755859375\s+Error\s+-2\.44e-5 \(0\.0244%\)/);
    expect(await demo.page.getAttribute('[data-dtype=float16] .bits', 'aria-label')).toBe(
      'sign 0, exponent 01011, fraction 1001100110',
    );
    expect(await type('bfloat16', '0x3DCD')).toContain('0.10009765625');
    expect(await type('float8_e4m3fn', '0x1D')).toContain('0.1015625');
    expect(await type('float8_e5m2', '0x2E')).toContain('0.09375');
    expect(await type('float32', '0x3DCCCCCD')).toContain('0.10000000149');
    expect(await type('float64', '0x3FB999999999999A')).toContain('exact');

    await demo.page.fill('#number', 'seven');
    await demo.text('#number-problem', 'Type a number');
    await demo.press('65520');
    expect(await type('float16', '0x7C00')).toMatch(/Infinity\s+Error\s+overflow/);
    expect(await demo.page.isHidden('#number-problem')).toBe(true);
  });

  test('Speed can be cancelled, then races to a chart and a table', async () => {
    const demo = await open('speed');
    await demo.text('#race-rows');
    await demo.pressAndCancel('Start the race', '#race-status', '#race-status', 'Timing');
    expect(await demo.heapUsed()).toBe('0 B');

    const emptyChart = await demo.paintedPixels('#race-chart');
    await demo.press('Start the race');
    await demo.text('#race-note', 'ran on 1 thread');
    const row = [/\w/, /^\d+\.\d×$/, /^[\d.]+ ms$/, /^[\d.]+ ms$/, /\w/].map((cell) =>
      expect.stringMatching(cell),
    );
    expect(await demo.rows('#race-rows tr')).toEqual(Array(5).fill(row));
    expect(await demo.paintedPixels('#race-chart')).toBeGreaterThan(emptyChart + 5000);
    expect(await demo.heapUsed()).toBe('0 B');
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
    await tabTo('#tensor-list input');
    await keyboard.press('ArrowDown');
    await demo.page.locator('#tensor-name', { hasNotText: first }).waitFor();
    await tabTo('nav [href="#precision"]');
    await keyboard.press('Enter');
    await tabTo('#number');
    expect(await demo.text('nav [aria-current]')).toBe('Precision');
  });

  test('every part fits a phone, with the heap gauge in view', async () => {
    const demo = await open('inspect', { viewport: { width: 340, height: 640 } });
    await demo.press('Try a sample');
    await demo.text('#tensor-figures');
    for (const name of ['Inspect', 'Search', 'Generate', 'Precision', 'Speed']) {
      await demo.page.getByRole('link', { name }).click();
      await demo.text(`[data-part=${name.toLowerCase()}]`);
      const layout = await demo.page.evaluate(() => {
        scrollTo(0, document.body.scrollHeight);
        const { top, right } = document.getElementById('heap').getBoundingClientRect();
        return {
          isWider: document.documentElement.scrollWidth > innerWidth,
          showsHeap: top >= 0 && right <= innerWidth,
        };
      });
      expect({ name, ...layout }).toEqual({ name, isWider: false, showsHeap: true });
    }
  });

  test('a missing binary gets a plain message', async () => {
    const demo = await open('inspect');
    await demo.page.context().route('**/*.wasm', (route) => route.fulfill({ status: 404 }));
    await demo.page.reload();
    expect(await demo.text('#failure')).toMatch(/^halftensor could not start: .*\.wasm/);
    demo.forgiveFailedRequests();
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
