import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { scratchFolders } from '../../node/files/support.js';
import { describeInChromium, launchChromium, openPage, serve } from '../../support/browser.js';

await ht.init();

const newFolder = scratchFolders();

describeInChromium('a picked file', () => {
  let browser, server;
  beforeAll(async () => {
    server = await serve({ routes: { '/': '<!doctype html><input type="file">' } });
    browser = await launchChromium();
  });
  afterAll(() => Promise.all([browser.close(), server.close()]));

  test.each([
    ['changed', (path) => utimesSync(path, 1, 1)],
    ['deleted', (path) => rmSync(path)],
  ])('that is then %s gets the cause, and what to do', async (_, spoil) => {
    const path = join(newFolder(), 'ones.npy');
    await ht.save(path, ht.ones([4]));
    const { page } = await openPage(browser, server.url);
    await page.setInputFiles('input', path);
    const read = () =>
      page.evaluate(`import('/dist/web.js').then(async (ht) => {
        await ht.init();
        return ht.loadTensor(document.querySelector('input').files[0]).then(
          (tensor) => tensor.toArray(),
          ({ code, message }) => ({ code, message }),
        );
      })`);
    expect(await read()).toEqual([1, 1, 1, 1]);
    spoil(path);
    expect(await read()).toEqual({
      code: 'IO',
      message:
        'loadTensor: cannot read "ones.npy": it was changed, moved or deleted after it was picked; pick it again',
    });
  });
});
