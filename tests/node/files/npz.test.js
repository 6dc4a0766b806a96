import * as ht from 'halftensor';
import { blobBytes, expectError, npyOf } from '../../api/files/support.js';
import { inNode } from '../../support/child.js';
import { ranged, withServer } from './servers.js';
import { deflatedZip } from './support.js';

await ht.init({ threads: 1 });

/** A Blob that counts the bytes that are asked of it. */
class CountingBlob extends Blob {
  asked = 0;
  slices = 0;

  slice(start, end) {
    this.asked += end - start;
    this.slices++;
    return super.slice(start, end);
  }
}

test.each([100, 5000, 100_000])(
  'a deflated member of %d values that hardly compress is read',
  async (count) => {
    const noise = ht.rand([count], { seed: 1 });
    const archive = deflatedZip('noise.npy', await blobBytes(await ht.toBlob(noise, { format: 'npy' })));
    const copy = await ht.loadTensor(archive);
    expect(copy.equals(noise)).toBe(true);
    copy.dispose();
    noise.dispose();
  },
);

test('a deflated mask of 300 x 512 x 512 loads', async () => {
  const values = new Int32Array(300 * 512 * 512).fill(1, -1000);
  const archive = deflatedZip(
    'mask.npy',
    Buffer.concat([npyOf('<i4', '300, 512, 512'), new Uint8Array(values.buffer)]),
  );
  const mask = await ht.loadTensor(archive);
  expect([mask.shape, ht.scope(() => Number(mask.sum().item()))]).toEqual([[300, 512, 512], 1000]);
  mask.dispose();
});

describe('the rows of a deflated member', () => {
  const table = ht.rand([200, 5000], { seed: 1 });
  const archive = deflatedZip('table.npy', Buffer.concat([npyOf('<f4', '200, 5000'), table.toBytes()]));
  const everyRow = Array.from({ length: 200 }, (_, row) => row);

  async function expectRow(file, row, options) {
    const found = await file.read('table', { rows: [row, row + 1], ...options });
    expect(ht.scope(() => found.get(0).equals(table.get(row)))).toBe(true);
    found.dispose();
  }

  async function inOrder(file, rows = everyRow) {
    for (const row of rows) await expectRow(file, row);
  }

  test.each([
    ['one by one', inOrder],
    [
      'with gaps',
      (file) =>
        inOrder(
          file,
          everyRow.filter((row) => row % 7 === 0),
        ),
    ],
    ['all at once', (file) => Promise.all(everyRow.map((row) => expectRow(file, row)))],
  ])('are inflated once when read in order, %s', async (_, read) => {
    const blob = new CountingBlob([archive]);
    const file = await ht.open(blob);
    await read(file);
    await file.close();
    expect(blob.asked).toBeLessThan(2 * archive.length);
  });

  test('are downloaded once when read in order', () =>
    withServer(
      (request) => ranged(request, archive),
      async (url, log) => {
        const file = await ht.open(`${url}table.npz`);
        log.length = 0;
        await inOrder(file);
        await file.close();
        expect(log).toHaveLength(1);
      },
    ));

  test('are right in any order, and after a read that was cancelled', async () => {
    const file = await ht.open(archive);
    await inOrder(file, [150, 150, 3, 199, 0, 1]);
    const controller = new AbortController();
    const onProgress = ({ loaded }) => loaded > 0 && controller.abort('stop');
    await expect(file.read('table', { rows: [2, 100], signal: controller.signal, onProgress })).rejects.toBe(
      'stop',
    );
    await inOrder(file, [100, 101]);
    await file.close();
  });

  test('have their checksum checked with the last', async () => {
    const damaged = Buffer.from(archive);
    damaged[damaged.lastIndexOf('PK\x01\x02') + 16] ^= 1;
    const file = await ht.open(damaged);
    await inOrder(file, [0, 100]);
    await expectError(() => file.read('table', { rows: [199, 200] }), 'FORMAT', /checksum/);
    await file.close();
  });
});

test('an archive of exactly 65,535 arrays, whose count looks like the sign of ZIP64, opens in few reads', async () => {
  const one = ht.ones([1]);
  const bytes = await blobBytes(await ht.toBlob({ ...Array(65_535).fill(one) }, { format: 'npz' }));
  one.dispose();
  expect(Buffer.from(bytes.subarray(-100)).includes('PK\x06\x07')).toBe(false);
  const blob = new CountingBlob([bytes]);
  const file = await ht.open(blob);
  expect(file.entries.size).toBe(65_535);
  expect(blob.slices).toBeLessThan(100);
  await file.close();
});

// Bun 1.3.2 lacks the classes, and Node 21.1 the format.
test.each([
  ['no compression streams', 'undefined'],
  ['no raw format', 'class { constructor() { throw new TypeError("unknown format"); } }'],
])('with %s, only a compressed npz fails, and says why', async (_, standIn) => {
  const setUp = `
    import streams from 'node:stream/web';
    for (const name of ['CompressionStream', 'DecompressionStream']) globalThis[name] = streams[name] = ${standIn};`;
  const archive = deflatedZip('x.npy', await blobBytes(await ht.toBlob(ht.ones([3]), { format: 'npy' })));
  const found = await inNode(
    async (ht, bytes) => {
      await ht.init({ threads: 1 });
      const failure = (error) => `${error.name} ${error.code} ${error.message}`;
      const x = ht.tensor([1, 2, 3]);
      return [
        await ht.toBlob(x, { format: 'npz', compress: true }).catch(failure),
        await ht.load(Uint8Array.from(bytes)).catch(failure),
        (await ht.loadTensor(await ht.toBlob(x, { format: 'npz' }))).toArray(),
      ];
    },
    { input: [...archive], flags: ['--import', `data:text/javascript,${encodeURIComponent(setUp)}`] },
  );
  expect(found).toEqual([
    expect.stringMatching(/^TensorError IO toBlob: this runtime has no 'deflate-raw'/),
    expect.stringMatching(/^TensorError IO load: this runtime has no 'deflate-raw'/),
    [1, 2, 3],
  ]);
});
