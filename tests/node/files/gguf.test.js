// GGUF from folders and servers, and the memory that quantising takes.
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import {
  blobBytes,
  describeFile,
  describeLoaded,
  expected,
  expectError,
  npyOf,
} from '../../api/files/support.js';
import { inNode } from '../../support/child.js';
import { ranged, SERVERS, withServer } from './servers.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const newFolder = scratchFolders();
const partName = (number, stem = 'model') => `${stem}-0000${number}-of-00003.gguf`;
const FIRST = `gguf/split/${partName(1)}`;

function copyOfSet() {
  const folder = newFolder();
  cpSync(fixturePath('gguf/split'), folder, { recursive: true });
  return (number) => join(folder, partName(number));
}

describe('a split set', () => {
  test('opens from a path, as one file that is no part', async () => {
    expect(await describeFile(fixturePath(FIRST))).toEqual(expected[FIRST]);
    const loaded = await ht.load(fixturePath(FIRST), { names: ['float16'] });
    expect([...loaded.keys(), ...loaded.properties.keys()]).toEqual([
      'float16',
      'general.architecture',
      'layers',
    ]);
    loaded.dispose();
  });

  test.each(Object.keys(SERVERS))('opens from a server that %s', (kind) =>
    withServer(SERVERS[kind], async (url) => {
      expect(describeLoaded(await ht.load(`${url}${FIRST}`))).toEqual(expected[FIRST]);
      expect(await describeFile(await fetch(`${url}${FIRST}`))).toEqual(expected[FIRST]);
    }),
  );

  test('is found under a name that a URL must escape', () => {
    const stem = 'été 100% #1';
    const answer = (request) => {
      const number = [1, 2, 3].find((each) => decodeURIComponent(request.url) === `/${partName(each, stem)}`);
      return ranged(request, readFileSync(fixturePath(`gguf/split/${partName(number)}`)));
    };
    return withServer(answer, async (url) => {
      expect(await describeFile(`${url}${encodeURIComponent(partName(1, stem))}`)).toEqual(expected[FIRST]);
    });
  });

  const writePart = (path, tensors, number) =>
    ht.save(path, tensors, { properties: { 'split.no': number - 1, 'split.count': 3 } });
  const one = ht.ones([1]);

  test.each([
    ['a missing part', (path) => rmSync(path(3)), 'IO', /model-00003-of-00003.gguf/],
    ['a part that is a page', (path) => writeFileSync(path(2), '<html>'), 'FORMAT', /00002.*HTML page/],
    [
      'a cut part',
      (path) => writeFileSync(path(2), readFileSync(path(2)).subarray(0, 280)),
      'FORMAT',
      /truncated/,
    ],
    ['a part under the wrong name', (path) => cpSync(path(2), path(3)), 'FORMAT', /00003.*is part 2 of 3/],
    ['a part with too few tensors', (path) => writePart(path(3), {}, 3), 'FORMAT', /3 tensors.*hold 2/],
    [
      'a tensor in two parts',
      (path) => writePart(path(3), { q4_0: one }, 3),
      'FORMAT',
      /"q4_0" in two parts/,
    ],
  ])('with %s is refused, and leaves no file open', async (_, damage, code, message) => {
    const path = copyOfSet();
    await damage(path);
    const descriptors = readdirSync('/dev/fd').length;
    await expectError(() => ht.load(path(1)), code, message);
    expect(readdirSync('/dev/fd').length).toBeLessThanOrEqual(descriptors);
  });

  test('whose first part was renamed says what the name must be', async () => {
    const path = copyOfSet()(1);
    renameSync(path, `${path}.old`);
    await expectError(() => ht.open(`${path}.old`), 'ARGUMENT', /must end in -00001-of-00003.gguf/);
  });
});

describe('a file with a header of 6 MB', () => {
  const tokens = Array.from({ length: 200_000 }, (_, index) => `token ${index}`.padEnd(22));
  const table = ht.scope(() => ht.randn([20_000, 512], { seed: 1 }).quantize('q8_0'));
  const writing = ht.toBlob({ table }, { format: 'gguf', properties: { tokens } }).then(blobBytes);
  const withModel = async (use) => {
    const bytes = await writing;
    await withServer((request) => ranged(request, bytes), use);
  };

  test('opens in five requests, and a read of rows asks for those alone', () =>
    withModel(async (url, log) => {
      const file = await ht.open(`${url}model.gguf`);
      expect(file.properties.get('tokens').value.at(-1)).toBe(tokens.at(-1));
      expect([log.length, log.reduce((sum, { bytes }) => sum + bytes, 0)]).toEqual([5, 2 ** 23]);
      const rows = await file.read('table', { rows: [19_990, 20_000], quantize: 'keep' });
      await file.close();
      expect(rows.toBytes()).toEqual(table.toBytes().subarray(19_990 * 544));
      expect(log.slice(5).map(({ bytes }) => bytes)).toEqual([5440]);
      rows.dispose();
    }));

  test('loads in one', () =>
    withModel(async (url, log) => {
      const loaded = await ht.load(`${url}model.gguf`, { quantize: 'keep' });
      expect(Buffer.compare(loaded.get('table').toBytes(), table.toBytes())).toBe(0);
      expect(log.length).toBe(1);
      loaded.dispose();
    }));
});

describe('quantising 32 MB as it streams holds little but the result', () => {
  const shape = [8000, 1024];
  const RESULT_BYTES = 8000 * 32 * 18;

  /** A new process has a peak that is this load's alone. */
  const peakOf = (path) =>
    inNode(
      async (ht, path) => {
        await ht.init({ threads: 1 });
        await ht.load(path, { quantize: 'q4_0' });
        const { totalBytes, peakBytes } = ht.memory();
        return { totalBytes, beyond: peakBytes - totalBytes };
      },
      { input: path },
    );

  test.each(['safetensors', 'gguf', 'npy', 'npz'])('from %s', async (format) => {
    const path = join(newFolder(), `table.${format}`);
    const table = ht.ones(shape);
    await ht.save(path, table).finally(() => table.dispose());
    const { totalBytes, beyond } = await peakOf(path);
    expect(totalBytes).toBe(RESULT_BYTES);
    expect(beyond).toBeLessThan(2 ** 20);
  });

  test('and an eighth of an array in Fortran order', async () => {
    const path = join(newFolder(), 'table.npy');
    writeFileSync(path, npyOf('<f4', shape.join(), new Uint8Array(8000 * 4096), 'True'));
    expect(await peakOf(path)).toEqual({ totalBytes: RESULT_BYTES, beyond: 1000 * 4096 });
  });
});
