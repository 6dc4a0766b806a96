import { inNode } from '../../support/child.js';
import { fixturePath } from './support.js';

// Node warns, or from version 25 throws, if it has to close the file itself.
test('a file that is never closed does not upset Node when it is collected', async () => {
  const forget = async (ht, path) => {
    await ht.init({ threads: 1 });
    const file = new WeakRef(await ht.open(path));
    for (let round = 0; round < 5; round++) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      globalThis.gc();
    }
    return file.deref() === undefined;
  };
  expect(await inNode(forget, { input: fixturePath('npy/vector.npy'), flags: ['--expose-gc'] })).toBe(true);
});
