// Chromium under Playwright, for tests that click and look. To run a module in any engine, see engines.js.
import { chromium } from 'playwright-core';
import { findProgram } from '../../scripts/lib/process.js';

export { repository, serve } from './server.js';

export const chromiumPath =
  process.env.CHROMIUM ??
  findProgram('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');

/** Jest's `describe` if `program` was found. If not, the group is skipped with a notice, or fails in CI. */
export function describeIfFound(program, label) {
  return (title, body) => {
    if (program) return describe(title, body);
    if (process.env.CI) throw new Error(`${label} is not installed, and CI never skips "${title}"`);
    process.stderr.write(`Skipping "${title}": ${label} is not installed.\n`);
    describe.skip(title, body);
  };
}

/** `describe` for tests that need Chromium. */
export const describeInChromium = describeIfFound(chromiumPath, 'Chromium');

/**
 * Starts headless Chromium, with software WebGL. The caller closes it.
 * @param {{ args?: string[] }} [options] More command-line switches.
 * @returns {Promise<import('playwright-core').Browser>}
 */
export function launchChromium({ args = [] } = {}) {
  return chromium.launch({
    executablePath: chromiumPath,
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
