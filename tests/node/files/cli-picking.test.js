// Folders, patterns of names, and `show`.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { run, warningsIn } from './command.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });
const newFolder = scratchFolders();

const NAMES = [
  'embed.weight',
  'layers.0.bias',
  'layers.1.weight',
  'layers.10.weight',
  'dense/kernel:0',
  '.hidden',
  'a[0]',
];
const MODEL = join(newFolder(), 'model.npz');
await ht.save(MODEL, new Map(NAMES.map((name) => [name, ht.ones([2, 32])])));

async function namesIn(...args) {
  const { stdout, stderr } = await run('inspect', '--json', ...args);
  expect(stderr).toBe('');
  return JSON.parse(stdout).tensors.map(({ name }) => name);
}

async function typesAfter(name, ...flags) {
  const path = join(newFolder(), name);
  expect(await run('convert', MODEL, path, ...flags)).toMatchObject({ status: 0, stderr: '' });
  const { tensors } = JSON.parse((await run('inspect', path, '--json')).stdout);
  return Object.fromEntries(tensors.map(({ name, format, dtype }) => [name, format ?? dtype]));
}

describe('patterns', () => {
  test.each([
    [['--only', '*'], NAMES],
    [
      ['--only', '*.weight', '--exclude', 'embed*'],
      ['layers.1.weight', 'layers.10.weight'],
    ],
    [
      ['--only', 'layers.?.*'],
      ['layers.0.bias', 'layers.1.weight'],
    ],
    [
      ['--only', 'layers.{0,10}.*'],
      ['layers.0.bias', 'layers.10.weight'],
    ],
    [
      ['--only', 'layers.{1..12}.*'],
      ['layers.1.weight', 'layers.10.weight'],
    ],
    [['--only', 'layers.[!0].*'], ['layers.1.weight']],
    [
      ['--only', '*kernel*', '--only', '*hidden'],
      ['dense/kernel:0', '.hidden'],
    ],
    [['--only', 'a[0]'], ['a[0]']],
    [
      ['--exclude', '*.*'],
      ['dense/kernel:0', 'a[0]'],
    ],
  ])('%j', async (flags, names) => {
    expect(await namesIn(MODEL, ...flags)).toEqual(names);
  });

  test('one that matches nothing is warned of, and leaving nothing is an error', async () => {
    const { status, stderr } = await run('inspect', MODEL, '--exclude', 'bias');
    expect([status, warningsIn(stderr)]).toEqual([0, ['--exclude "bias" matches no tensor']]);
    expect(await run('inspect', MODEL, '--exclude', '*')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/no tensor is left/),
    });
  });

  test('`convert` writes what is picked, and spares what is kept', async () => {
    const flags = ['--only', '*.weight', '--keep', 'embed*'];
    const types = (changed) => ({
      'embed.weight': 'float32',
      'layers.1.weight': changed,
      'layers.10.weight': changed,
    });
    expect(await typesAfter('a.safetensors', ...flags, '--dtype', 'BF16')).toEqual(types('bfloat16'));
    expect(await typesAfter('a.gguf', ...flags, '--dtype', 'fp16', '--quantize', 'q8_0')).toEqual(
      types('q8_0'),
    );
  });

  test('`convert` does not drop tensors from the only copy', async () => {
    const { status, stderr } = await run('convert', MODEL, MODEL, '--only', '*.weight');
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/leave out 4 tensors; write to another file/),
    ]);
    expect(await namesIn(MODEL)).toEqual(NAMES);
  });
});

test('--saturate stops at the largest value, and says how many did', async () => {
  const [source, target] = ['a.npy', 'b.npy'].map((name) => join(newFolder(), name));
  await ht.save(source, ht.tensor([1, 1e6, -1e9, -Infinity, NaN]));
  const { stderr } = await run('convert', source, target, '--dtype', 'f16', '--saturate');
  expect((await ht.loadTensor(target)).toArray()).toEqual([1, 65504, -65504, -65504, NaN]);
  expect(warningsIn(stderr)).toEqual([
    expect.stringMatching(/2 values .* largest value/),
    expect.stringMatching(/1 infinite value .* largest value/),
  ]);
  expect((await run('convert', source, target, '--saturate')).status).toBe(2);
});

describe('a folder', () => {
  function folderOf(...names) {
    const folder = newFolder();
    for (const name of names) writeFileSync(join(folder, name), 'not tensors');
    return folder;
  }

  test('of shards stands for their index', async () => {
    expect(await namesIn(fixturePath('sharded'))).toEqual(
      await namesIn(fixturePath('sharded/model.safetensors.index.json')),
    );
  });

  test('stands for its one file of tensors', async () => {
    const folder = folderOf('config.json', '._weights.npz', 'mmproj-f16.gguf');
    copyFileSync(MODEL, join(folder, 'weights.npz'));
    expect(await namesIn(folder)).toEqual(NAMES);
    expect((await run('convert', folder, join(newFolder(), 'a.safetensors'))).stdout).toMatch(
      /^Wrote 7 tensors/,
    );
  });

  test('with several, or none, is refused by name', async () => {
    expect((await run('inspect', folderOf('q4.gguf', 'q8.gguf'))).stderr).toMatch(
      /name one: "q4.gguf", "q8.gguf"/,
    );
    expect((await run('inspect', folderOf('pytorch_model.bin'))).stderr).toMatch(
      /is a folder with no safetensors/,
    );
  });
});

describe('show', () => {
  const x = ht
    .arange(5 * 2 * 32)
    .mod(127)
    .reshape([5, 2, 32]);
  const blocks = x.quantize('q8_0');
  const file = join(newFolder(), 'a.gguf');
  beforeAll(() => ht.save(file, { x, blocks, one: ht.tensor([2.5]) }));

  test.each([
    ['', []],
    ['1', [1]],
    ['-1', [-1]],
    ['-2:, 0, :3', ['-2:', 0, ':3']],
    [' [ 1:4:2 , 1 , -1 , ] ', ['1:4:2', 1, -1]],
    ['3:0:-2, 0, 0', ['3:0:-2', 0, 0]],
    ['::-3, 0, 0', ['::-3', 0, 0]],
    ['-9:99, 0, 0', [':', 0, 0]],
    ['4:2', ['4:2']],
    ['..., 7', ['...', 7]],
    ['None, 2, 0, 0', [null, 2, 0, 0]],
  ])('%j prints that slice', async (slice, indices) => {
    for (const [name, tensor] of [
      ['x', x],
      ['blocks', blocks.dequantize()],
    ]) {
      expect(await run('show', file, name, slice)).toEqual({
        status: 0,
        stdout: `${tensor.slice(...indices)}\n`,
        stderr: '',
      });
    }
  });

  test('prints text as text', async () => {
    const path = join(newFolder(), 'a.npz');
    await ht.save(path, { words: ht.tensor(['a\x1b[2J\x9b']) });
    expect((await run('show', path, 'words')).stdout).toMatch(/^[\n -~]*a\\u001b\[2J\\u009b[\n -~]*$/);
  });

  test.each([
    [['y'], 1, /"y"/],
    [['x', '5'], 1, /5.*\[5, ?2, ?32\]/],
    [['x', '0, 0, 0, 0'], 1, /\[5, ?2, ?32\]/],
    [['x', '0; 1'], 2, /SLICE must be as in Python/],
    [[], 2, /takes FILE, TENSOR/],
  ])('%j exits with %d', async (args, status, message) => {
    expect(await run('show', file, ...args)).toEqual({
      status,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});
