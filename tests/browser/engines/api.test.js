import { readdirSync } from 'node:fs';
import { describeInEachEngine } from '../../support/browser.js';
import { bundleForPage } from '../../support/page-bundle.js';

const TIMEOUT = 400_000;

const files = readdirSync('tests/api', { recursive: true })
  .filter((name) => name.endsWith('.test.js') && name.includes(process.env.API_TESTS ?? ''))
  .map((name) => `/tests/api/${name}`);

const routes = {
  '/frame.html': '<!doctype html><script type="module" src="/tests/support/portable/frame.js"></script>',
};
for (const path of [...files, '/tests/support/portable/frame.js']) {
  routes[path] = await bundleForPage(`import '.${path}';`);
}

async function runEachInFrame({ files, threads }) {
  const outcomes = [];
  for (const file of files) {
    const frame = document.createElement('iframe');
    frame.src = `/frame.html?${new URLSearchParams({ file, threads })}`;
    document.body.append(frame);
    const { data } = await new Promise((resolve) => addEventListener('message', resolve, { once: true }));
    outcomes.push({ file, ...data });
    frame.remove();
  }
  return outcomes;
}

describeInEachEngine('tests/api/ under a strict CSP', (engine, inPage) => {
  test.each([
    ['without', false],
    ['with', true],
  ])(
    '%s COOP and COEP',
    async (_, isolated) => {
      const outcomes = await inPage(runEachInFrame, {
        input: { files, threads: 2 },
        headers: { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'" },
        timeout: TIMEOUT,
        isolated,
        routes,
      });
      expect(outcomes.flatMap(({ file, failures }) => failures.map((text) => `${file}: ${text}`))).toEqual(
        [],
      );
      expect(outcomes.filter(({ count }) => count > 0).map(({ file }) => file)).toEqual(files);
      const threads = isolated && engine !== 'WebKitGTK' ? 2 : 1;
      expect(new Set(outcomes.map((outcome) => outcome.threads))).toEqual(new Set([threads]));
    },
    TIMEOUT + 10_000,
  );
});
