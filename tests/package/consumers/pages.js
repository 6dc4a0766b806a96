// Opens what a consumer has built, in Chromium.
import { launchChromium, openPage } from '../../support/browser.js';

export const pageWith = (script) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;

/** Starts a browser for the enclosing group. The function that it gives awaits a page's `window.outcome`. */
export function pageVisitor() {
  let browser;
  beforeAll(async () => (browser = await launchChromium()));
  afterAll(() => browser.close());

  return async (url) => {
    const { page, errors } = await openPage(browser, url);
    const outcome = await page.waitForFunction('window.outcome', null, { timeout: 60_000 });
    const visit = { outcome: await outcome.jsonValue(), errors };
    await page.close();
    return visit;
  };
}
