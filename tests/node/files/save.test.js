import {
  chmodSync,
  chownSync,
  cpSync,
  lstatSync,
  mkdirSync,
  openAsBlob,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import * as ht from 'halftensor';
import { blobBytes, expectError, failureOf, toHex } from '../../api/files/support.js';
import { inNode } from '../../support/child.js';
import { skipIf } from '../../support/skip.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });
const newFolder = scratchFolders();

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

  const [one, two] = [ht.tensor([1]), ht.tensor([2])];
  const valuesAt = async (path) => {
    const copy = await ht.loadTensor(path);
    const values = copy.size > 1 ? `${copy.size} values` : copy.toArray();
    copy.dispose();
    return values;
  };

  test.each([
    ['the same path', (path) => path],
    ['a relative path', (path) => relative(process.cwd(), path)],
    ['a file: URL', (path) => pathToFileURL(path)],
    ['a link to it', (path) => (symlinkSync(path, `${path}.link`), `${path}.link`)],
    [
      'a link to its folder',
      (path) => (symlinkSync('.', join(path, '../here')), join(path, '../here/a.npz')),
    ],
  ])('lets the later of two calls win, though it is quicker and has %s', async (_, aliasOf) => {
    const path = join(newFolder(), 'a.npz');
    const alias = aliasOf(path);
    await Promise.all([ht.save(path, tensor), ht.save(alias, two, { format: 'npy' })]);
    expect(await valuesAt(path)).toEqual([2]);
  });

  test('keeps the order past a call that fails, and one that is cancelled while it waits', async () => {
    const path = join(newFolder(), 'a.npy');
    const controller = new AbortController();
    const ended = [];
    const saves = [
      ht.save(path, tensor),
      ht.save(path, one, { signal: controller.signal }),
      ht.save(path, one, { onProgress: () => AbortSignal.abort().throwIfAborted() }),
      ht.save(path, two),
    ].map((saving, index) =>
      saving.then(
        () => ended.push(index),
        () => ended.push(`${index} failed`),
      ),
    );
    controller.abort();
    await Promise.all(saves);
    expect([ended, await valuesAt(path)]).toEqual([['1 failed', 0, '2 failed', 3], [2]]);
  });

  test('holds the values at the call, though they are written at every turn', async () => {
    const path = join(newFolder(), 'a.safetensors');
    const changing = tensor.clone();
    let isSaving = true;
    const saving = ht.save(path, changing).finally(() => (isSaving = false));
    // Not at once, so that the first write meets a chunk that the system is still reading.
    await nextTurn();
    for (let value = 0; isSaving; await nextTurn()) changing.fill(value--);
    await saving;
    const copy = await ht.loadTensor(path);
    expect(copy.equals(tensor)).toBe(true);
    copy.dispose();
    changing.dispose();
  });

  test('refuses a write, and saves rightly, if the heap has no room for the old values', async () => {
    const work = async (ht, path) => {
      await ht.init({ threads: 1, maxBytes: 6e6 });
      const ones = ht.ones([1e6]);
      const saving = ht.save(path, ones);
      const code = await (async () => ones.fill(2))().catch((error) => error.code);
      await saving;
      ones.fill(3).dispose();
      return [code, (await ht.loadTensor(path)).sum().item()];
    };
    expect(await inNode(work, { input: join(newFolder(), 'a.npy') })).toEqual(['OUT_OF_MEMORY', 1e6]);
  });

  test.each([
    ['beside it', { 'link.npy': 'new.npy' }],
    ['through another link', { 'link.npy': 'deep/next', 'deep/next': '../new.npy' }],
    ['through a linked folder and its parent', { 'link.npy': 'short/../new.npy', short: 'deep/deeper' }],
  ])('makes the new target of a link where fs.writeFile does: %s', async (_, links) => {
    const [ours, nodes] = [newFolder(), newFolder()];
    for (const folder of [ours, nodes]) {
      mkdirSync(join(folder, 'deep/deeper'), { recursive: true });
      for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    }
    await ht.save(join(ours, 'link.npy'), one);
    writeFileSync(join(nodes, 'link.npy'), '');
    const [made, wanted] = [ours, nodes].map((folder) =>
      relative(realpathSync(folder), realpathSync.native(join(folder, 'link.npy'))),
    );
    expect([made, await valuesAt(join(ours, wanted))]).toEqual([wanted, [1]]);
  });

  test.each([
    ['to itself', 'link.npy', /ELOOP/],
    ['into a missing folder', 'absent/a.npy', /ENOENT/],
    ['to a missing folder', 'absent/', /ENOENT/],
  ])('refuses a link %s, and keeps it', async (_, target, reason) => {
    const link = join(newFolder(), 'link.npy');
    symlinkSync(target, link);
    await expectError(() => ht.save(link, one), 'IO', reason);
    expect([readdirSync(join(link, '..')), lstatSync(link).isSymbolicLink()]).toEqual([['link.npy'], true]);
  });

  const NOBODY = 65534;

  test('refuses a read-only file, as fs.writeFile does', async () => {
    const folder = newFolder();
    const path = join(folder, 'a.npy');
    writeFileSync(path, 'old', { mode: 0o444 });
    chmodSync(join(folder, '..'), 0o755);
    chmodSync(folder, 0o777);
    const work = async (ht, [target, user]) => {
      const { writeFile } = await import('node:fs/promises');
      await ht.init({ threads: 1 });
      // Root may write any file.
      if (process.getuid?.() === 0) process.setuid(user);
      await ht.save(`${target}.other.npy`, ht.ones([1]));
      return [
        await writeFile(target, 'new').catch((error) => error.code),
        await ht.save(target, ht.ones([1])).catch((error) => [error.code, error.cause.code]),
      ];
    };
    const [nodes, ours] = await inNode(work, { input: [path, NOBODY] });
    expect(ours).toEqual(['IO', nodes]);
    expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['a.npy', 'a.npy.other.npy'], 'old']);
  });

  skipIf(process.getuid?.() !== 0, 'only root can give a file away').test(
    "keeps the old file's owner",
    async () => {
      const path = join(newFolder(), 'a.npy');
      writeFileSync(path, 'old');
      chownSync(path, NOBODY, NOBODY);
      await ht.save(path, one);
      expect(statSync(path)).toMatchObject({ uid: NOBODY, gid: NOBODY });
    },
  );
});
