// Freed memory must be used again, whatever lives on between the blocks.
import { skipIfSanitized } from '../../support/skip.js';
import { onNewHeap } from './support.js';

const MEBIBYTE = 2 ** 20;
const { test } = skipIfSanitized('ASan holds freed blocks back, so its heap always grows');

test('small survivors do not keep large temporaries from being used again', async () => {
  const { physicalBytes, peakBytes } = await onNewHeap((ht) => {
    const kept = [];
    for (let i = 0; i < 2000; i++) kept.push(ht.scope(() => ht.zeros([4096, 256]).add(1).mean(0)));
    return ht.memory();
  });
  expect(physicalBytes).toBeLessThan(peakBytes + 16 * MEBIBYTE);
});

test('a table of 1.46 GB can be replaced again and again, while small tensors gather', async () => {
  const { physicalBytes, peakBytes } = await onNewHeap((ht) => {
    const kept = [];
    let table = ht.zeros([1.46e9], { dtype: 'uint8' });
    for (let round = 0; round < 6; round++) {
      const next = ht.zeros([1.46e9], { dtype: 'uint8' });
      table.dispose();
      table = next;
      // More than the gaps that the heap starts with.
      for (let i = 0; i < 1000; i++) kept.push(ht.zeros([1000]));
    }
    return ht.memory();
  });
  expect(physicalBytes).toBeLessThan(1.05 * peakBytes);
});

const DROPPED = [
  ['large tensors', 4 * MEBIBYTE, 600, {}],
  ['small tensors', 32_768, 60_000, {}],
  ['tensors under a cap', MEBIBYTE, 600, { maxBytes: '64m' }],
];
for (const [what, bytes, count, options] of DROPPED) {
  test(`the collector keeps up with ${what} that are dropped between tasks`, async () => {
    const { peakBytes } = await onNewHeap(
      `async (ht) => {
      for (let i = 0; i < ${count}; i++) {
        ht.zeros([${bytes}], { dtype: 'uint8' });
        await new Promise((resolve) => (${count} > 1000 ? setImmediate(resolve) : setTimeout(resolve)));
      }
      return ht.memory();
    }`,
      { threads: 1, ...options },
    );
    expect(peakBytes).toBeLessThan((bytes * count) / 4);
  });
}
