// Builds the demo page, serves it under a path, and opens it in Chromium with the tiny models for a hub.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exclusively } from '../../scripts/lib/lock.js';
import { fixturePath } from '../node/models/support.js';
import { launchChromium, repository, serve } from '../support/browser.js';
import { execute } from '../support/child.js';

const PATH = 'some/path';
const COMMIT = 'c'.repeat(40);
// No test waits for time to pass, so this bounds only a failure, and can allow for a busy machine.
const LONGEST_WAIT_MS = 100_000;

function serveTinyModel(route) {
  const url = route.request().url();
  const folder = fixturePath(url.includes('MiniLM') ? 'tiny-bert' : 'tiny-llama');
  const headers = { 'access-control-allow-origin': '*' };
  const [, file] = url.split(`/resolve/${COMMIT}/`);
  if (file) return route.fulfill({ path: join(folder, file), headers });
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.includes('.'));
  const siblings = names.map((rfilename) => ({ rfilename }));
  return route.fulfill({ json: { sha: COMMIT, siblings }, headers });
}

/** One tab of the demo. */
class Demo {
  errors = [];
  downloads = [];
  /** Answers requests to huggingface.co; a test may replace it. */
  hub = serveTinyModel;

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(LONGEST_WAIT_MS);
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()));
    page.on('pageerror', (error) => this.errors.push(String(error)));
  }

  press(name) {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  /** Waits for an element to show a text, and gives all that it shows. */
  text(selector, hasText = /./) {
    return this.page.locator(selector, { hasText }).filter({ visible: true }).first().innerText();
  }

  async figures(selector) {
    await this.text(selector);
    const pairs = await this.page.$$eval(`${selector} > div`, (all) =>
      all.map((pair) => [...pair.children].map((child) => child.textContent)),
    );
    return Object.fromEntries(pairs);
  }

  /** The text of each child of each match. */
  rows(selector) {
    return this.page.$$eval(selector, (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent)),
    );
  }

  /** What the gauge shows as in use. It takes the second reading from now, as the first may be stale. */
  heapUsed() {
    return this.page.$eval(
      '#heap-used',
      (gauge) =>
        new Promise((resolve) => {
          let readings = 0;
          new MutationObserver(() => ++readings === 2 && resolve(gauge.textContent)).observe(gauge, {
            childList: true,
          });
        }),
    );
  }

  /**
   * Presses a button, then Cancel once `sign` shows a text, and waits for the job to stop.
   * The page itself presses Cancel: on a busy machine the job could end before a click from here arrived.
   */
  async pressAndCancel(name, status, sign, text) {
    await this.page.$eval(
      sign,
      (watched, [status, text]) =>
        new MutationObserver((_, observer) => {
          if (!watched.textContent.includes(text)) return;
          observer.disconnect();
          document.querySelector(`${status} button`).click();
        }).observe(watched, { childList: true, subtree: true }),
      [status, text],
    );
    await this.press(name);
    await this.text(status, 'Cancelled.');
  }

  /** The browser itself logs a failed request, and no page can prevent that. */
  forgiveFailedRequests() {
    this.errors = this.errors.filter((error) => !error.startsWith('Failed to load resource'));
  }

  async drop(selector, name, bytes) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      [name, [...bytes]],
    );
    await this.page.dispatchEvent(selector, 'drop', { dataTransfer });
  }

  /** How many pixels of a canvas have been drawn on. */
  paintedPixels(selector) {
    return this.page.$eval(selector, (canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((value, index) => index % 4 === 3 && value > 0).length;
    });
  }
}

/** Call in a `describe`. Gives a function that opens a part; a console error then fails the test. */
export function useDemo() {
  let root, browser, plainServer, isolatedServer;
  const tabs = [];

  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), 'halftensor-demo-'));
    const vite = join(repository, 'node_modules/vite/bin/vite.js');
    // Vite refuses to build a project twice at once, and Jest runs these files side by side.
    await exclusively(join(repository, 'build/demo'), () =>
      execute(process.execPath, [vite, 'build', 'web', '--outDir', join(root, PATH)], {
        cwd: repository,
        env: { ...process.env, NODE_ENV: 'production' },
      }),
    );
    plainServer = await serve({ root, isolated: false });
    isolatedServer = await serve({ root, isolated: true });
    browser = await launchChromium();
  });

  afterEach(async () => {
    const closed = tabs.splice(0);
    for (const { page } of closed) await page.context().close();
    expect(closed.flatMap(({ errors }) => errors)).toEqual([]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), plainServer?.close(), isolatedServer?.close()]);
    rmSync(root, { recursive: true });
  });

  return async (part, { isolated = false, ...options } = {}) => {
    const context = await browser.newContext(options);
    const demo = new Demo(await context.newPage());
    tabs.push(demo);
    await context.route('https://huggingface.co/**', (route) => {
      demo.downloads.push(route.request().url());
      return demo.hub(route, serveTinyModel);
    });
    await demo.page.goto(new URL(`/${PATH}/#${part}`, (isolated ? isolatedServer : plainServer).url).href);
    return demo;
  };
}
