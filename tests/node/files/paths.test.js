import { cpSync, existsSync, openAsBlob, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as ht from 'halftensor';
import {
  describeFile,
  describeLoaded,
  expected,
  expectError,
  failureOf,
  fixtureNames,
} from '../../api/files/support.js';
import { serve } from '../../support/server.js';
import { skipIf } from '../../support/skip.js';
import { fixturePath, scratchFolders, writeSparseTable } from './support.js';

await ht.init({ threads: 1 });
const newFolder = scratchFolders();
const INDEX = 'model.safetensors.index.json';

describe('reading a path', () => {
  test.each(fixtureNames(/\.(safetensors|npy|npz|json)$/))('%s reads as in Python', async (name) => {
    expect(await describeFile(fixturePath(name))).toEqual(expected[name]);
  });

  test('a file: URL is a path', async () => {
    const name = 'safetensors/weights-float16.safetensors';
    const url = pathToFileURL(fixturePath('safetensors/weights-float32.safetensors'));
    for (const source of [url, url.href])
      expect(describeLoaded(await ht.load(source, { dtype: 'float16' }))).toEqual(expected[name]);
  });

  test('a blob: URL is read to its last byte', async () => {
    const path = join(newFolder(), 'table.safetensors');
    await writeSparseTable(path, 100);
    const url = URL.createObjectURL(await openAsBlob(path));
    const tail = await ht.loadTensor(url, { name: 'tail' });
    expect(tail.item()).toBe(7);
    tail.dispose();
    URL.revokeObjectURL(url);
  });

  test('a missing file and a folder are IO errors', async () => {
    await expectError(() => ht.load(join(newFolder(), 'absent.npy')), 'IO', /absent\.npy.*no such file/);
    await expectError(() => ht.open(newFolder()), 'IO', /is a folder/);
  });

  test.each([undefined, 'bfloat16'])('a load as %s reports progress and can be cancelled', async (dtype) => {
    const path = join(newFolder(), 'table.safetensors');
    await writeSparseTable(path, 8000);
    const controller = new AbortController();
    const reports = [];
    const onProgress = (report) => reports.push(report) === 3 && controller.abort('stop');
    expect(await failureOf(() => ht.load(path, { dtype, signal: controller.signal, onProgress }))).toBe(
      'stop',
    );
    expect(reports.map(({ loaded, total }) => [loaded < total, total])).toEqual(
      Array(3).fill([true, statSync(path).size]),
    );
  });

  skipIf(!existsSync('/proc/self/fd'), 'there is no /proc').test(
    'no file stays open, whether a call succeeds or fails',
    async () => {
      const broken = newFolder();
      cpSync(fixturePath('sharded'), broken, { recursive: true });
      truncateSync(join(broken, readdirSync(broken).sort()[1]), 20);
      const before = readdirSync('/proc/self/fd').length;
      (await ht.load(fixturePath(`sharded/${INDEX}`))).dispose();
      await describeFile(new Response(readFileSync(fixturePath('npz/stored.npz'))));
      await failureOf(() => ht.load(join(broken, INDEX)));
      await failureOf(() => ht.load(fixturePath('wrong/model.keras')));
      await failureOf(() => ht.loadTensor(fixturePath('npz/stored.npz')));
      expect(readdirSync('/proc/self/fd')).toHaveLength(before);
    },
  );
});

describe('a file larger than the heap and than 4 GiB', () => {
  test('is listed and read piece by piece, from a path and from a URL', async () => {
    const root = newFolder();
    const rows = 1_400_000;
    await writeSparseTable(join(root, 'big.safetensors'), rows);
    const server = await serve({ root });
    try {
      for (const source of [join(root, 'big.safetensors'), `${server.url}big.safetensors`]) {
        const file = await ht.open(source);
        expect(file.entries.get('table')).toEqual({
          dtype: 'float32',
          shape: [rows, 1024],
          numBytes: rows * 4096,
        });
        const parts = [
          await file.read('table', { rows: [rows - 2, rows], dtype: 'float16' }),
          await file.read('tail'),
        ];
        expect([parts[0].getFloat(1, 1022), parts[0].getFloat(1, 1023), parts[1].item()]).toEqual([
          0, 1.5, 7,
        ]);
        for (const part of parts) part.dispose();
        await expectError(() => file.read('table'), 'OUT_OF_MEMORY');
        await file.close();
      }
    } finally {
      await server.close();
    }
  });
});
