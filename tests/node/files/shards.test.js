import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import * as ht from 'halftensor';
import {
  describeAndDispose,
  describeFile,
  describeLoaded,
  expected,
  expectError,
  safetensorsOf,
} from '../../api/files/support.js';
import { inNode } from '../../support/child.js';
import { skipIf } from '../../support/skip.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });
const newFolder = scratchFolders();
const INDEX = 'model.safetensors.index.json';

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

  test('names a shard that is a Git LFS pointer or a checkpoint', async () => {
    const folder = copyOfSet();
    writeFileSync(join(folder, weightMap.steps), 'version https://git-lfs.github.com/spec/v1\n');
    await expectError(() => ht.load(join(folder, INDEX)), 'FORMAT', /safetensors" is a Git LFS pointer/);
    cpSync(fixturePath('wrong/checkpoint.pt'), join(folder, weightMap.steps));
    await expectError(() => ht.load(join(folder, INDEX)), 'FORMAT', /is a PyTorch checkpoint/);
  });

  const indexWith = (map) => join(copyOfSet(JSON.stringify({ weight_map: map })), INDEX);
  const whole = expected[`sharded/${INDEX}`];

  test.each([
    ['lists a tensor that no shard has', { extra: weightMap.steps }, /shards lack: "extra"$/],
    ['places a tensor in the wrong shard', { 'layer.bias': weightMap.steps }, /wrong shard.*"layer.bias"$/],
  ])('loads with a warning if its index %s', async (_, change, warning) => {
    const path = indexWith({ ...weightMap, ...change });
    const loaded = await ht.load(path);
    expect(loaded.warnings).toEqual([expect.stringMatching(warning)]);
    expect(describeLoaded(loaded)).toEqual(whole);
    expect(await describeFile(path)).toEqual(whole);
    const bias = await ht.loadTensor(path, { name: 'layer.bias' });
    expect(describeAndDispose(bias)).toEqual(new Map(whole.tensors).get('layer.bias'));
    await expectError(() => ht.loadTensor(path, { name: 'extra' }), 'ARGUMENT', /no tensor "extra"/);
  });

  test('warns of a tensor that its index leaves out, and of nothing when it is sound', async () => {
    const loaded = await ht.load(indexWith({ ...weightMap, 'layer.bias': undefined }));
    expect([loaded.has('layer.bias'), loaded.warnings]).toEqual([
      false,
      [expect.stringMatching(/not list.*"layer.bias"$/)],
    ]);
    loaded.dispose();
    for (const names of [undefined, ['layer.bias']]) {
      const sound = await ht.load(fixturePath(`sharded/${INDEX}`), { names });
      expect(sound.warnings).toEqual([]);
      sound.dispose();
    }
  });

  test('is refused if its index is of another model', () =>
    expectError(() => ht.load(indexWith({ other: weightMap.steps })), 'FORMAT', /lack "other"/));
});

describe('a set of 1,100 shards', () => {
  const numbers = Array.from({ length: 1100 }, (_, number) => number);
  const shardOf = (number, value = number) =>
    safetensorsOf(
      { [`t${number}`]: { dtype: 'I32', shape: [], data_offsets: [0, 4] } },
      new Uint8Array(Int32Array.of(value).buffer),
    );
  const folder = newFolder();
  const path = join(folder, INDEX);
  for (const number of numbers) writeFileSync(join(folder, `${number}.safetensors`), shardOf(number));
  const weightMap = Object.fromEntries(numbers.map((number) => [`t${number}`, `${number}.safetensors`]));
  writeFileSync(path, JSON.stringify({ weight_map: weightMap }));

  async function readAll(ht, source) {
    await ht.init({ threads: 1 });
    const file = await ht.open(source);
    const read = await Promise.all([...file.entries.keys()].map((name) => file.read(name)));
    await file.close();
    return [read, [...(await ht.load(source)).values()]].map((all) => all.map((tensor) => tensor.item()));
  }

  skipIf(process.platform === 'win32', 'there is no ulimit').test(
    'is loaded, and read all at once, with 128 descriptors',
    async () => {
      const node = join(newFolder(), 'node');
      writeFileSync(node, `#!/bin/sh\nulimit -n 128 && exec '${process.execPath}' "$@"\n`, { mode: 0o755 });
      expect(await inNode(readAll, { input: path, node })).toEqual([numbers, numbers]);
    },
  );

  test('has few replies open at a time', async () => {
    let [open, most] = [0, 0];
    const fetch = async (url) => {
      const bytes = readFileSync(join(folder, basename(url)));
      most = Math.max(most, ++open);
      // With no length and no end, it stays open until it is cancelled.
      const start = (controller) => controller.enqueue(new Uint8Array(bytes));
      const body = new ReadableStream({ start, cancel: () => void open-- });
      return new Response(url.endsWith(INDEX) ? bytes : body);
    };
    const loaded = await ht.load(`http://localhost/${INDEX}`, { fetch });
    expect([...loaded.values()].map((tensor) => tensor.item())).toEqual(numbers);
    loaded.dispose();
    expect(most).toBeLessThan(50);
  });

  test('notices a shard that was replaced while it was not held open', async () => {
    const file = await ht.open(path);
    writeFileSync(join(folder, 'new'), shardOf(0, 0));
    renameSync(join(folder, 'new'), join(folder, '0.safetensors'));
    await expectError(() => file.read('t0'), 'IO', /0\.safetensors": it has changed/);
    await file.close();
  });
});
