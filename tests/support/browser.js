// Chromium under Playwright, for tests that click and look. To run a module in any engine, see engines.js.
import { chromium } from 'playwright-core';
import { browserSession, engines } from './engines.js';
import { skipIf } from './skip.js';

export { repository, serve } from './server.js';

/** Jest's `describe` if the engine is installed. If not, the group is skipped with a notice, or fails in CI. */
export function describeIn(engine, title, body) {
  const [isMissing, reason] = [!engines[engine].path, `${engine} is not installed`];
  if (isMissing && process.env.CI) throw new Error(`${reason}, and CI never skips "${title}"`);
  skipIf(isMissing, reason).describe(title, body);
}

export const describeInChromium = (title, body) => describeIn('Chromium', title, body);

/** One group for each engine. `body` receives its name, and the `run` of a browser that the group shares. */
export function describeInEachEngine(title, body) {
  for (const engine of Object.keys(engines)) {
    describeIn(engine, `${title} in ${engine}`, () => {
      const session = browserSession(engine);
      afterAll(session.close);
      body(engine, session.run);
    });
  }
}

/**
 * Starts headless Chromium, with software WebGL. The caller closes it.
 * @param {{ args?: string[] }} [options] More command-line switches.
 * @returns {Promise<import('playwright-core').Browser>}
 */
export function launchChromium({ args = [] } = {}) {
  return chromium.launch({
    executablePath: engines.Chromium.path,
    args: ['--disable-quic', '--enable-unsafe-swiftshader', ...args],
  });
}

/**
 * Opens `url` in a new page. `errors` collects its console errors and uncaught exceptions.
 * @param {import('playwright-core').Browser} browser
 * @param {string} url
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function openPage(browser, url, options) {
  const page = await browser.newPage(options);
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error)));
  await page.goto(url);
  return { page, errors };
}
