// Opens the demo page in Chromium, at the size of a desktop and of a phone.
import { join } from 'node:path';
import { scratchFolders } from '../node/files/support.js';
import { describeInChromium, launchChromium, serve } from '../support/browser.js';
import { WITHOUT_HUB } from '../support/hub.js';
import { isInView, layoutFaults } from './layout.js';
import { buildSite, PATH } from './site.js';

// No test waits for time to pass, so this bounds only a failure, and can allow for a busy machine.
const LONGEST_WAIT_MS = 100_000;
const FINGER = 44;
const SCREENS = {
  desktop: { viewport: { width: 1280, height: 720 } },
  phone: { viewport: { width: 390, height: 720 }, isMobile: true, hasTouch: true },
};

/** One tab of the demo. */
class Demo {
  errors = [];

  constructor(page, hub, isPhone) {
    Object.assign(this, { page, hub, isPhone });
    page.setDefaultTimeout(LONGEST_WAIT_MS);
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()));
    page.on('pageerror', (error) => this.errors.push(String(error)));
  }

  tap(locator) {
    return this.isPhone ? locator.tap() : locator.click();
  }

  press(name) {
    return this.tap(this.page.getByRole('button', { name, exact: true }));
  }

  async goTo(name) {
    await this.tap(this.page.getByRole('link', { name, exact: true }));
    await this.text(`[data-part=${name.toLowerCase()}]`);
  }

  choose(input, name, buffer) {
    return this.page.setInputFiles(input, { name, buffer: Buffer.from(buffer), mimeType: '' });
  }

  #showing(selector, hasText) {
    return this.page.locator(selector, { hasText }).filter({ visible: true }).first();
  }

  /** Waits for an element to show a text, and gives all that it shows. */
  text(selector, hasText = /./) {
    return this.#showing(selector, hasText).innerText();
  }

  /** The same, and the page must have brought it into view by itself. */
  async seen(selector, hasText = /./) {
    const text = await this.text(selector, hasText);
    const inView = await this.#showing(selector, hasText).evaluate(isInView);
    expect({ selector, inView }).toEqual({ selector, inView: true });
    return text;
  }

  /** The message of a status that has failed, which must be in view. */
  error(status, hasText) {
    return this.seen(`${status}[data-state=failed] p`, hasText);
  }

  async figures(selector) {
    await this.text(selector);
    return Object.fromEntries(await this.rows(`${selector} > div`));
  }

  /** The text of each child of each match. */
  rows(selector) {
    return this.page.$$eval(selector, (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent)),
    );
  }

  options(select) {
    return this.page.locator(`${select} option`).allTextContents();
  }

  /** Waits for the gauge to show this much in use, in two readings from now, as the first may be stale. */
  heapBecomes(used) {
    return this.page.evaluate(
      ([used, patience]) =>
        new Promise((resolve, reject) => {
          const gauge = document.getElementById('heap-used');
          let readings = 0;
          const observer = new MutationObserver(
            () => gauge.textContent === used && ++readings === 2 && resolve(),
          );
          observer.observe(gauge, { childList: true });
          setTimeout(() => reject(new Error(`The heap holds ${gauge.textContent}`)), patience);
        }),
      [used, LONGEST_WAIT_MS],
    );
  }

  /**
   * Has the page click `target`, or type a space in it, as soon as `sign` shows a text. On a busy machine, a job could
   * end before a click from here arrived.
   */
  async onceShown(sign, text, target) {
    await this.page.$eval(
      sign,
      (watched, [text, target]) =>
        new MutationObserver((_, observer) => {
          if (!watched.textContent.includes(text)) return;
          observer.disconnect();
          const control = document.querySelector(target);
          if (control.localName !== 'textarea') return control.click();
          control.value += ' ';
          control.dispatchEvent(new Event('input'));
        }).observe(watched, { childList: true, subtree: true }),
      [text, target],
    );
  }

  /** Presses a button, then Cancel once `sign` shows a text. */
  async pressAndCancel(name, status, sign, text) {
    await this.onceShown(sign, text, `${status} button`);
    await this.press(name);
    await this.text(status, 'Cancelled.');
  }

  /** The browser itself logs a failed request, and no page can prevent that. */
  forgiveFailedRequests() {
    this.errors = this.errors.filter((error) => !error.startsWith('Failed to load resource'));
  }

  /** Drops files or folders from the disk, as the system does. */
  async drop(selector, ...files) {
    const target = this.page.locator(selector);
    await target.scrollIntoViewIfNeeded();
    const { x, y } = await target.boundingBox();
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      const data = { items: [], files, dragOperationsMask: 1 };
      await session.send('Input.dispatchDragEvent', { type, x: x + 5, y: y + 5, data });
    }
  }

  /** How many pixels of a canvas have been drawn on, in any colour or in the one given. */
  paintedPixels(selector, color = []) {
    return this.page.$eval(
      selector,
      (canvas, color) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const isColor = (start) => color.every((value, channel) => data[start + channel] === value);
        return data.filter((value, index) => index % 4 === 3 && value > 0 && isColor(index - 3)).length;
      },
      color,
    );
  }

  /** Of the page as it stands. A phone is narrowed to 320 pixels for this. */
  async layoutFaults() {
    if (this.isPhone) await this.page.setViewportSize({ width: 320, height: 568 });
    // A chart follows its box a frame later.
    await this.page.evaluate(async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    });
    return this.page.evaluate(`(${layoutFaults})(document, ${this.isPhone ? FINGER : 24})`);
  }
}

/**
 * A group of tests for each screen. `body` gets a function that opens a part, and one that gives a path for a file of
 * the test's own. A console error fails a test, and so does a fault in the layout that it leaves.
 */
export function describeDemo(title, body) {
  const newFolder = scratchFolders();
  describeInChromium(title, () => {
    let site, browser, servers, scratch;
    const tabs = [];

    beforeAll(async () => {
      site = await buildSite();
      scratch = newFolder();
      servers = await Promise.all([false, true].map((isolated) => serve({ root: site.root, isolated })));
      browser = await launchChromium({ args: [WITHOUT_HUB, '--use-fake-device-for-media-stream'] });
    });

    afterEach(async () => {
      const faults = [];
      for (const demo of tabs.splice(0)) {
        faults.push(...(await demo.layoutFaults()), ...demo.errors);
        await demo.page.context().close();
      }
      for (const server of [site.hub, site.hub.cdn])
        Object.assign(server, { requests: [], intercept: undefined, stallAt: Infinity });
      expect(faults).toEqual([]);
    });

    afterAll(() => Promise.all([browser, site, ...servers].map((each) => each.close())));

    describe.each(Object.entries(SCREENS))('on a %s', (_, screen) => {
      async function open(part, { isolated = false, ...options } = {}) {
        const context = await browser.newContext({ ...screen, ...options });
        const demo = new Demo(await context.newPage(), site.hub, Boolean(screen.isMobile));
        tabs.push(demo);
        await demo.page.goto(new URL(`${PATH}#${part}`, servers[Number(isolated)].url).href);
        return demo;
      }
      body(open, (name) => join(scratch, name));
    });
  });
}
