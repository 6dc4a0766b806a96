import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as ht from 'halftensor';
import { describeFile, expected, ggufOf, toHex } from '../../api/files/support.js';
import { run, warningsIn } from './command.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const newFolder = scratchFolders();
const scratch = (name) => join(newFolder(), name);
const sample = (name) => fixturePath(`gguf/${name}.gguf`);
const hexOf = (path) => toHex(readFileSync(path));

/** Runs a conversion that must succeed, and gives the output's path, types and properties, and the warnings. */
async function convert(source, name, ...flags) {
  const path = scratch(name);
  const { status, stderr } = await run('convert', source, path, ...flags);
  expect([status, status && stderr]).toEqual([0, 0]);
  const file = await ht.open(path);
  await file.close();
  const types = Object.fromEntries(
    Array.from(file.entries, ([key, { format, dtype }]) => [key, format ?? dtype]),
  );
  return { path, types, properties: file.properties, warnings: warningsIn(stderr) };
}

async function saved(name, tensors, options) {
  const path = scratch(name);
  await ht.save(path, tensors, options);
  return path;
}

describe('inspect', () => {
  test('shows block formats, and properties with their types', async () => {
    const blocks = ht.ones([2, 64]).quantize('q4_0');
    const properties = { name: 'a\x1b[2J', eps: 1e-5, big: 2n ** 60n, ids: [1, 2, 3, 4, 5, 6], words: ['a'] };
    expect(
      (await run('inspect', await saved('a.gguf', { blocks }, { properties }))).stdout.split('\n'),
    ).toEqual([
      'name    dtype  shape    size',
      'blocks  q4_0   [2, 64]  72 B',
      '',
      'gguf: 1 tensor, 128 values, 72 B',
      'property "name": string "a\\u001b[2J"',
      'property "eps": float32 0.00001',
      'property "big": uint64 1152921504606846976',
      'property "ids": int32[6] [1, 2, 3, 4, 5, …]',
      'property "words": string[1] ["a"]',
      '',
    ]);
    expect((await run('inspect', sample('odd-properties'))).stdout).toContain(
      'property "nested": array[2] [array[2] [int32[2] [1, 2], …], …]',
    );
  });

  test('--json has every value exactly', async () => {
    const { properties } = JSON.parse((await run('inspect', sample('dtypes'), '--json')).stdout);
    expect(properties).toMatchObject({
      uint32: { type: 'uint32', value: 2 ** 32 - 1 },
      uint64s: { type: 'uint64[]', value: [0, '18446744073709551615'] },
      float64s: { type: 'float64[]', value: ['Infinity', 0.1] },
    });
  });

  test('--stats measures the values of blocks', async () => {
    const { tensors } = JSON.parse((await run('inspect', sample('big-endian'), '--stats', '--json')).stdout);
    const { hex } = new Map(expected['gguf/big-endian.gguf'].tensors).get('q6_k');
    const values = new Float32Array(new Uint8Array(Buffer.from(hex, 'hex')).buffer);
    expect(tensors.find(({ name }) => name === 'q6_k')).toMatchObject({
      dtype: 'float32',
      format: 'q6_k',
      stats: { min: Math.min(...values), max: Math.max(...values) },
    });
  });
});

describe('convert', () => {
  test.each(['dtypes', 'blocks', 'rare-types', 'odd-properties', 'aligned-256'])(
    'copies %s.gguf',
    async (name) => {
      const { path, warnings } = await convert(sample(name), 'copy.gguf');
      expect([hexOf(path), warnings]).toEqual([hexOf(sample(name)), []]);
    },
  );

  test.each(['big-endian', 'version-2', 'split/model-00001-of-00003'])(
    'makes %s.gguf one little-endian file of version 3',
    async (name) => {
      const { path } = await convert(sample(name), 'plain.gguf');
      expect(await describeFile(path)).toEqual(expected[`gguf/${name}.gguf`]);
      expect(readFileSync(path).readUInt32LE(4)).toBe(3);
    },
  );

  test('decodes blocks for another format, and names the properties that it leaves out', async () => {
    const { path, warnings } = await convert(sample('weights-q4_0'), 'wide.safetensors');
    const { metadata, tensors } = expected['gguf/weights-q4_0.gguf'];
    expect(await describeFile(path)).toEqual({ metadata, tensors });
    expect(warnings).toEqual([
      expect.stringMatching(/^left out: the properties \(2 keys: "general.file_type"/),
    ]);
  });

  test('leaves out what GGUF cannot hold, and keeps the metadata', async () => {
    const tensors = { mask: ht.tensor([true]), small: ht.ones([1], { dtype: 'float8_e5m2' }) };
    const source = await saved('a.safetensors', tensors, { metadata: { by: 'me' } });
    const { types, properties, warnings } = await convert(source, 'a.gguf', '--dtype', 'float16');
    expect([types, [...properties]]).toEqual([
      { small: 'float16' },
      [['by', { type: 'string', value: 'me' }]],
    ]);
    expect(warnings).toEqual(['left out: "mask" is bool, which cannot be written to gguf']);
    expect((await run('convert', source, scratch('b.gguf'))).stderr).toMatch(/cannot hold the float8_e5m2/);
  });

  test('does not replace a file whose unknown type it would lose', async () => {
    const path = scratch('new.gguf');
    const tensors = [
      ['old', 24, [1]],
      ['new', 99, [1], 32],
    ];
    writeFileSync(path, ggufOf({ tensors, data: new Uint8Array(64) }));
    expect(await run('convert', path, path)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/"new" is unknown \(type 99\).*write to another file/),
    });
  });
});

describe('convert --quantize', () => {
  test.each(['q8_0', 'q4_0'])("%s gives the gguf package's file, in place too", async (format) => {
    const path = scratch('weights.gguf');
    cpSync(sample('weights'), path);
    const { stderr } = await run('convert', path, path, '--quantize', format);
    expect(hexOf(path)).toBe(hexOf(sample(`weights-${format}`)));
    expect(warningsIn(stderr)).toEqual([
      `not made ${format}, since their rows are not whole blocks of 32 (1 tensor: "ragged.weight")`,
    ]);
  });

  test('takes every float matrix of another format, over many chunks, and --dtype the rest', async () => {
    const tensors = { table: ht.randn([1501, 768], { seed: 1, dtype: 'bfloat16' }), bias: ht.ones([256]) };
    const source = await saved('a.safetensors', tensors);
    const { path, types } = await convert(source, 'a.gguf', '--quantize', 'Q6_K', '--dtype', 'float16');
    expect(types).toEqual({ table: 'q6_k', bias: 'float16' });
    const table = await ht.loadTensor(path, { name: 'table', quantize: 'keep' });
    expect(Buffer.compare(table.toBytes(), tensors.table.quantize('q6_k').toBytes())).toBe(0);
  });

  test('and --dtype spare what llama.cpp needs as it is', async () => {
    const shapes = {
      'blk.0.attn_q.weight': [2, 32],
      'blk.0.ffn_up_exps.weight': [2, 2, 32],
      'blk.0.attn_norm.weight': [32],
      'blk.0.ffn_gate_inp.weight': [2, 32],
      'position_embd.weight': [2, 32],
      'blk.0.ssm_a': [2, 32],
    };
    const tensors = new Map(Object.entries(shapes).map(([name, shape]) => [name, ht.ones(shape)]));
    const source = await saved('a.gguf', tensors, { properties: { 'general.architecture': 'llama' } });
    for (const [flag, type, code] of [
      ['--quantize', 'q8_0', 7],
      ['--dtype', 'float16', 1],
    ]) {
      const { types, properties } = await convert(source, 'b.gguf', flag, type);
      expect(Object.values(types)).toEqual([type, type, ...Array(4).fill('float32')]);
      expect(properties.get('general.file_type')).toEqual({ type: 'uint32', value: code });
    }
  });

  test('leaves blocks as they are, and says so; --dtype alone decodes them', async () => {
    const { path, warnings } = await convert(sample('weights-q8_0'), 'a.gguf', '--quantize', 'q4_0');
    expect(hexOf(path)).toBe(hexOf(sample('weights-q8_0')));
    expect(warnings[1]).toMatch(/not made q4_0, since they are quantised already.*3 tensors/);
    const wide = await convert(path, 'b.gguf', '--dtype', 'float32');
    expect((await describeFile(wide.path)).tensors).toEqual(expected['gguf/weights-q8_0.gguf'].tensors);
  });

  test('of a NaN names the tensor and leaves no file', async () => {
    const [source, target] = [await saved('a.npz', { bad: ht.full([2, 32], NaN) }), scratch('a.gguf')];
    expect(await run('convert', source, target, '--quantize', 'q8_0')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/"bad".*NaN/),
    });
    expect(readdirSync(dirname(target))).toEqual([]);
  });

  test.each([
    ['a.gguf', 'q5_k', /--quantize must be one of .*q4_k/],
    ['a.gguf', 'Q4_K_M', /--quantize must be one of .*q4_k/],
    ['a.safetensors', 'q4_0', /OUT must end in .gguf/],
  ])('to %s as %s is a mistake', async (name, format, message) => {
    const target = scratch(name);
    const { status, stderr } = await run('convert', sample('weights'), target, '--quantize', format);
    expect([status, stderr, existsSync(target)]).toEqual([2, expect.stringMatching(message), false]);
  });
});
