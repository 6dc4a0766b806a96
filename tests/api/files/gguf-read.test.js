// read.test.js compares every GGUF fixture with what the gguf package reads in it.
import * as ht from 'halftensor';
import {
  describeAndDispose,
  expectError,
  expectRefused,
  fixture,
  ggufOf,
  ggufText,
  join,
  trickle,
  uint32,
  uint64,
} from './support.js';

await ht.init();

const [UINT8, UINT32, FLOAT32, BOOL, STRING, ARRAY] = [0, 4, 6, 7, 8, 9];
const [F32, Q4_0, I8] = [0, 2, 24];
const zeros = (length) => new Uint8Array(length);
const arrayOf = (code, count, ...items) => [ARRAY, uint32(code), uint64(count), ...items];

async function headerOf(source) {
  const file = await ht.open(source);
  await file.close();
  return file;
}

describe('open', () => {
  test('gives each value with its type, and the strings as metadata too', async () => {
    const { format, properties, metadata, warnings } = await headerOf(await fixture('gguf/dtypes.gguf'));
    expect([format, warnings]).toEqual(['gguf', []]);
    expect(['uint32', 'float32', 'int64', 'bool'].map((key) => properties.get(key))).toEqual([
      { type: 'uint32', value: 2 ** 32 - 1 },
      { type: 'float32', value: 10_000 },
      { type: 'int64', value: 2n ** 63n - 1n },
      { type: 'bool', value: true },
    ]);
    expect(properties.get('int16s')).toEqual({ type: 'int16[]', value: Int16Array.of(-32768, 32767) });
    expect(Object.keys(metadata)).toEqual(['general.architecture', 'string', '__proto__']);
  });

  test('gives no properties for another format', async () => {
    expect((await headerOf(await fixture('safetensors/dtypes.safetensors'))).properties.size).toBe(0);
  });

  test('lists blocks with their format and their stored size', async () => {
    const { entries } = await headerOf(await fixture('gguf/rare-types.gguf'));
    expect([...entries]).toEqual([
      ['iq2_xxs', { dtype: 'iq2_xxs', shape: [2, 256], numBytes: 132, unsupported: true }],
      ['mxfp4', { dtype: 'float32', format: 'mxfp4', shape: [2, 64], numBytes: 68 }],
      ['tq1_0', { dtype: 'tq1_0', shape: [2, 256], numBytes: 108, unsupported: true }],
    ]);
  });

  test('reads a header of several megabytes from a stream', async () => {
    const tokens = Array.from({ length: 40_000 }, (_, index) => `é${index}`.padEnd(60, '.'));
    const texts = new Blob(tokens.map(ggufText));
    const list = arrayOf(STRING, tokens.length, new Uint8Array(await texts.arrayBuffer()));
    const bytes = ggufOf({ pairs: [['tokens', ...list]], tensors: [['x', I8, [2]]], data: [7, 9] });
    const loaded = await ht.load(trickle(bytes, 50_001));
    expect(loaded.properties.get('tokens').value.join()).toBe(tokens.join());
    expect(loaded.get('x').toArray()).toEqual([7, 9]);
    loaded.dispose();
  });
});

describe('an odd file is read', () => {
  test('with a repeated key, of which the first counts', async () => {
    const pairs = ['llama', 'other'].map((value) => ['general.architecture', STRING, ggufText(value)]);
    const { metadata, warnings } = await headerOf(ggufOf({ pairs }));
    expect(metadata).toEqual({ 'general.architecture': 'llama' });
    expect(warnings).toEqual([expect.stringMatching(/repeats.*"general.architecture"/)]);
  });

  test('with no tensors and no padding', async () => {
    const { entries, warnings } = await headerOf(ggufOf({}).subarray(0, 24));
    expect([entries.size, warnings]).toEqual([0, []]);
  });

  test('with its tensors out of order and apart, one empty and one of five axes', async () => {
    const tensors = [
      ['late', I8, [1, 1, 1, 1, 2], 96],
      ['early', I8, [1], 0],
      ['empty', Q4_0, [0, 32], 0],
    ];
    const loaded = await ht.load(trickle(ggufOf({ tensors, data: join([5], zeros(95), [6, 7]) }), 9));
    expect(Array.from(loaded, ([name, tensor]) => [name, describeAndDispose(tensor)])).toEqual([
      ['early', { dtype: 'int8', shape: [1], hex: '05' }],
      ['empty', { dtype: 'float32', shape: [0, 32], hex: '' }],
      ['late', { dtype: 'int8', shape: [1, 1, 1, 1, 2], hex: '0607' }],
    ]);
    expect(loaded.warnings).toEqual([expect.stringMatching(/64 unused bytes between/)]);
  });

  test('with an unknown type, which fails only its own tensor', async () => {
    const tensors = [
      ['new', 99, [3, 7], 0],
      ['plain', I8, [1], 64],
    ];
    const bytes = ggufOf({ tensors, data: join(zeros(64), [5]) });
    const loaded = await ht.load(bytes);
    expect([loaded.get('plain').toArray(), loaded.warnings]).toEqual([[5], []]);
    expect([...loaded.skipped]).toEqual([
      ['new', { dtype: 'unknown (type 99)', shape: [3, 7], numBytes: 64, unsupported: true }],
    ]);
    loaded.dispose();
    await expectError(() => ht.loadTensor(bytes, { name: 'new' }), 'DTYPE', /"new" is unknown \(type 99\)/);
  });

  test('with big-endian blocks that no tool defines, which fail only themselves', async () => {
    const bytes = await fixture('gguf/big-endian.gguf');
    const name = new TextDecoder('latin1').decode(bytes).indexOf('q4_k');
    // Past the name, the rank and two sizes. iq4_nl takes as many bytes as q4_k.
    new DataView(bytes.buffer, bytes.byteOffset).setUint32(name + 24, 20);
    const loaded = await ht.load(bytes);
    expect([loaded.size, loaded.skipped.get('q4_k').dtype]).toEqual([7, 'big-endian iq4_nl']);
    loaded.dispose();
  });

  test('as a later part of a set, with a warning', async () => {
    const { entries, warnings } = await headerOf(await fixture('gguf/split/model-00003-of-00003.gguf'));
    expect([[...entries.keys()], warnings]).toEqual([['float16'], [expect.stringMatching(/part 3 of 3/)]]);
  });
});

describe('a bad file is refused', () => {
  const nested = (depth) =>
    depth === 0 ? arrayOf(UINT8, 0) : arrayOf(ARRAY, 1, ...nested(depth - 1).slice(1));

  test.each([
    ['version 1', { version: 1 }, /version 1.*convert the model again/],
    ['version 4', { version: 4 }, /version 4.*reads 2 and 3/],
    ['a huge count of tensors', { counts: [2n ** 63n, 0] }, /9223372036854775808 keys, tensors.*limit/],
    ['a huge count of keys', { counts: [0, 500_001] }, /500001 keys.*limit is 500000/],
    ['more keys than it has', { counts: [0, 9], data: zeros(999) }, /a key is empty/],
    ['more tensors than it has', { counts: [9, 0], data: zeros(999) }, /"" is used twice/],
    ['a huge string', { pairs: [['a', STRING, uint64(2n ** 60n)]] }, /bytes; the limit is 100000000/],
    ['a string beyond the file', { pairs: [['a', STRING, uint64(9e7)]] }, /truncated/],
    ['a huge array of numbers', { pairs: [['a', ...arrayOf(FLOAT32, 2 ** 40)]] }, /limit is 100000000/],
    ['a huge array of strings', { pairs: [['a', ...arrayOf(STRING, 6e6)]] }, /6000000 strings.*limit/],
    ['a huge array of booleans', { pairs: [['a', ...arrayOf(BOOL, 6e6)]] }, /booleans; the limit/],
    ['a huge array of arrays', { pairs: [['a', ...arrayOf(ARRAY, 6e5)]] }, /arrays; the limit/],
    ['arrays too deep', { pairs: [['a', ...nested(8)]] }, /"a" has arrays more than 8 deep/],
    ['an unknown value type', { pairs: [['a', 13]] }, /"a" has the unknown value type 13/],
    ['an alignment of 0', { pairs: [['general.alignment', UINT32, uint32(0)]] }, /general.alignment/],
    [
      'an alignment in words',
      { pairs: [['general.alignment', STRING, ggufText('32')]] },
      /general.alignment/,
    ],
    ['too many axes', { tensors: [['x', F32, Array(65).fill(1)]] }, /"x" has 65 axes/],
    ['a negative size', { tensors: [['x', F32, [2n ** 64n - 1n]]] }, /"x" has no valid shape/],
    ['sizes that overflow', { tensors: [['x', F32, [2 ** 40, 2 ** 40]]] }, /overflow/],
    ['more data than it has', { tensors: [['x', F32, [1e9]]], data: zeros(64) }, /truncated/],
    [
      'rows that are not whole blocks',
      { tensors: [['x', Q4_0, [32, 5]]] },
      /q4_0 \[32,5\].*whole blocks of 32/,
    ],
    ['an offset that is not aligned', { tensors: [['x', I8, [1], 4]], data: zeros(9) }, /multiple of 32/],
    ['overlapping tensors', { tensors: ['x', 'y'].map((name) => [name, I8, [1]]), data: [1] }, /overlaps/],
    [
      'one name twice',
      { tensors: [0, 32].map((at) => ['x', I8, [1], at]), data: zeros(33) },
      /"x" is used twice/,
    ],
  ])('%s', async (_, header, message) => {
    await expectRefused(ggufOf(header), message);
    await expectRefused(trickle(ggufOf(header), 11), message);
  });

  test('a key of a megabyte, or one that is not UTF-8', async () => {
    const start = ggufOf({ counts: [0, 1] }).subarray(0, 24);
    await expectRefused(join(start, uint64(1e6), zeros(2e6)), /a key is 1000000 bytes long/);
    await expectRefused(join(start, uint64(1), [0xff], zeros(9)), /a key is not UTF-8/);
  });

  test('a file that is cut anywhere', async () => {
    const bytes = await fixture('gguf/aligned-8.gguf');
    // The last four bytes are padding.
    for (let length = 4; length < bytes.length - 4; length++) {
      await expectRefused(bytes.subarray(0, length), /is truncated/);
      await expectError(() => ht.load(trickle(bytes.subarray(0, length), 64)), 'FORMAT', /is truncated/);
    }
  });

  test('the first part of a set, with no folder', async () => {
    const bytes = await fixture('gguf/split/model-00001-of-00003.gguf');
    await expectError(() => ht.load(bytes), 'ARGUMENT', /first of 3 parts; pass its path or URL/);
  });
});
