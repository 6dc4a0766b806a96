import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openAsBlob,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as ht from 'halftensor';
import {
  blobBytes,
  describeFile,
  describeLoaded,
  expected,
  expectError,
  failureOf,
  fixtureNames,
  npyOf,
  toHex,
} from '../../api/files/support.js';
import { serve } from '../../support/server.js';
import { skipIf } from '../../support/skip.js';
import { deflatedZip, fixturePath, scratchFolders, writeSparseTable } from './support.js';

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

  test('a file that shrinks while it is open is truncated', async () => {
    const path = join(newFolder(), 'table.safetensors');
    await writeSparseTable(path, 1000);
    const file = await ht.open(path);
    truncateSync(path, 3e6);
    await expectError(() => file.read('table'), 'FORMAT', /truncated/);
    await expectError(() => file.read('table', { dtype: 'float16' }), 'FORMAT', /truncated/);
    await file.close();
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

describe('an archive of zeros', () => {
  const zeros = (rows) =>
    deflatedZip('zeros.npy', Buffer.concat([npyOf('|u1', `${rows}, 1000000`), Buffer.alloc(rows * 1e6)]));

  test('loads while it is of an ordinary size', async () => {
    const tensor = await ht.loadTensor(zeros(40));
    expect([tensor.shape, ht.scope(() => tensor.any().item())]).toEqual([[40, 1e6], false]);
    tensor.dispose();
  });

  test('is refused as a zip bomb beyond the limit, before memory is taken, but can be read by rows', async () => {
    const bomb = zeros(320);
    const { peakBytes } = ht.memory();
    await expectError(() => ht.load(bomb), 'FORMAT', /zip bomb/);
    expect(ht.memory().peakBytes).toBe(peakBytes);
    const file = await ht.open(bomb);
    const rows = await file.read('zeros', { rows: [3, 5] });
    expect(rows.shape).toEqual([2, 1e6]);
    rows.dispose();
    await file.close();
  });
});

describe('a sharded set', () => {
  const { weight_map: weightMap } = JSON.parse(readFileSync(fixturePath(`sharded/${INDEX}`), 'utf8'));
  function copyOfSet(index) {
    const folder = newFolder();
    cpSync(fixturePath('sharded'), folder, { recursive: true });
    if (index) writeFileSync(join(folder, INDEX), index);
    return folder;
  }

  test.each([
    [
      'with a byte order mark and CRLF',
      `\ufeff${JSON.stringify({ weight_map: weightMap }, null, 4).replaceAll('\n', '\r\n')}\r\n`,
    ],
    ['after blank lines', `${'\n'.repeat(40)}${JSON.stringify({ weight_map: weightMap })}`],
    [
      'with paths that start at its folder',
      JSON.stringify({ weight_map: weightMap }).replaceAll('"model-', '"./model-'),
    ],
  ])('opens through an index saved %s', async (_, index) => {
    expect(describeLoaded(await ht.load(join(copyOfSet(index), INDEX)))).toEqual(
      expected[`sharded/${INDEX}`],
    );
  });

  test('opens from a model cache, where every file is a link to another folder', async () => {
    const [blobs, snapshot] = [copyOfSet(), newFolder()];
    readdirSync(blobs).forEach((name, index) => {
      renameSync(join(blobs, name), join(blobs, `blob-${index}`));
      symlinkSync(join(blobs, `blob-${index}`), join(snapshot, name));
    });
    expect(await describeFile(join(snapshot, INDEX))).toEqual(expected[`sharded/${INDEX}`]);
  });

  test('needs only the shards that hold the named tensors', async () => {
    const folder = copyOfSet();
    rmSync(join(folder, weightMap['embed.weight']));
    const steps = await ht.loadTensor(join(folder, INDEX), { name: 'steps' });
    expect(steps.shape).toEqual([9]);
    steps.dispose();
    await expectError(() => ht.load(join(folder, INDEX)), 'IO', new RegExp(weightMap['embed.weight']));
  });

  test('refuses a shard outside its folder, though the file is there', async () => {
    const folder = copyOfSet();
    mkdirSync(join(folder, 'inner'));
    writeFileSync(
      join(folder, 'inner', INDEX),
      JSON.stringify({ weight_map: { steps: `../${weightMap.steps}` } }),
    );
    await expectError(() => ht.load(join(folder, 'inner', INDEX)), 'FORMAT', /not a path inside its folder/);
  });

  test('names a shard that is a Git LFS pointer, or lacks its tensor', async () => {
    const folder = copyOfSet(JSON.stringify({ weight_map: { ...weightMap, extra: weightMap.steps } }));
    await expectError(() => ht.load(join(folder, INDEX)), 'FORMAT', /lacks "extra"/);
    writeFileSync(join(folder, weightMap.steps), 'version https://git-lfs.github.com/spec/v1\n');
    await expectError(() => ht.load(join(folder, INDEX)), 'FORMAT', /safetensors" is a Git LFS pointer/);
    cpSync(fixturePath('wrong/checkpoint.pt'), join(folder, weightMap.steps));
    await expectError(() => ht.load(join(folder, INDEX)), 'FORMAT', /is a PyTorch checkpoint/);
  });
});

describe('save', () => {
  const tensor = ht.arange(0, 3e6);

  test.each([
    ['a.safetensors', 'safetensors'],
    ['a.npy', 'npy'],
    ['A.NPZ', 'npz'],
  ])("writes toBlob's bytes to %s", async (name, format) => {
    const folder = newFolder();
    await ht.save(join(folder, name), tensor);
    await ht.save(pathToFileURL(join(folder, 'other.bin')), tensor, { format });
    const bytes = await blobBytes(await ht.toBlob(tensor, { format }));
    expect(readdirSync(folder).map((file) => readFileSync(join(folder, file)).equals(bytes))).toEqual([
      true,
      true,
    ]);
    const copy = await ht.loadTensor(await openAsBlob(join(folder, name)));
    expect(copy.equals(tensor)).toBe(true);
    copy.dispose();
  });

  test.each(['safetensors', 'npz'])(
    'leaves the old %s whole, and nothing else, when it fails',
    async (format) => {
      const folder = newFolder();
      const path = join(folder, `a.${format}`);
      writeFileSync(path, 'old');
      const controller = new AbortController();
      const onProgress = ({ loaded }) => loaded > 1e6 && controller.abort('stop');
      expect(await failureOf(() => ht.save(path, tensor, { signal: controller.signal, onProgress }))).toBe(
        'stop',
      );
      await expectError(() => ht.save(path, { tensor, other: 1 }), 'ARGUMENT');
      expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([[`a.${format}`], 'old']);
    },
  );

  test('replaces the file that it was loaded from, through a link, and keeps its permissions', async () => {
    const folder = newFolder();
    const [path, link] = [join(folder, 'a.safetensors'), join(folder, 'link.safetensors')];
    cpSync(fixturePath('safetensors/weights-float32.safetensors'), path);
    chmodSync(path, 0o660);
    symlinkSync(path, link);
    const loaded = await ht.load(link, { dtype: 'bfloat16' });
    await ht.save(link, loaded, { metadata: loaded.metadata });
    loaded.dispose();
    expect(toHex(readFileSync(path))).toBe(
      toHex(readFileSync(fixturePath('safetensors/weights-bfloat16.safetensors'))),
    );
    expect([lstatSync(link).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o660]);
  });

  test('refuses a target that it cannot write', async () => {
    const folder = newFolder();
    mkdirSync(join(folder, 'taken.npy'));
    await expectError(() => ht.save(join(folder, 'a.bin'), tensor), 'ARGUMENT', /must end in/);
    await expectError(
      () => ht.save(join(folder, 'absent/a.npy'), tensor),
      'IO',
      /a\.npy": ENOENT: no such file or directory$/,
    );
    await expectError(() => ht.save(join(folder, 'taken.npy'), tensor), 'IO', /is a folder/);
    expect(readdirSync(folder)).toEqual(['taken.npy']);
  });
});
