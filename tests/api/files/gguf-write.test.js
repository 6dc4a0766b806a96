import * as ht from 'halftensor';
import { blobBytes, describeProperties, expectError, fixture, toHex } from './support.js';

await ht.init();

const format = 'gguf';
const hexOf = async (blob) => toHex(await blobBytes(blob));

async function propertiesAfter(options) {
  const file = await ht.open(await ht.toBlob({}, { format, ...options }));
  await file.close();
  return file.properties;
}

describe('toBlob', () => {
  test.each(['dtypes', 'blocks', 'none', 'odd-properties', 'aligned-8', 'aligned-256', 'weights-q4_0'])(
    "gives back the gguf package's bytes for %s.gguf",
    async (name) => {
      const bytes = await fixture(`gguf/${name}.gguf`);
      const loaded = await ht.load(bytes, { quantize: 'keep' });
      const { metadata, properties } = loaded;
      expect(await hexOf(await ht.toBlob(loaded, { format, properties }))).toBe(toHex(bytes));
      expect(await hexOf(await ht.toBlob(loaded, { format, properties, metadata }))).toBe(toHex(bytes));
      loaded.dispose();
    },
  );

  test('writes blocks of many chunks, though their scope ends first', async () => {
    const { totalCount } = ht.memory();
    let wanted, writing;
    ht.scope(() => {
      const blocks = ht.randn([5001, 416], { seed: 1 }).quantize('q8_0');
      wanted = blocks.toBytes();
      writing = ht.toBlob(blocks, { format });
    });
    ht.ones([5001, 416], { dtype: 'int8' }).dispose();
    const data = (await blobBytes(await writing)).subarray(96);
    expect(wanted.every((byte, index) => byte === data[index])).toBe(true);
    expect(ht.memory().totalCount).toBe(totalCount);
  });

  test('frees its hold on blocks when it is cancelled', async () => {
    const { totalCount } = ht.memory();
    const blocks = ht.scope(() => ht.ones([5000, 416]).quantize('q8_0'));
    const controller = new AbortController();
    const onProgress = ({ loaded }) => loaded > 1e6 && controller.abort('enough');
    const writing = ht.toBlob(blocks, { format, onProgress, signal: controller.signal });
    blocks.dispose();
    expect(await writing.catch((reason) => reason)).toBe('enough');
    expect(ht.memory().totalCount).toBe(totalCount);
  });
});

describe('properties', () => {
  test.each([
    ['llama', 'string', 'llama'],
    [true, 'bool', true],
    [30, 'uint32', 30],
    [-1, 'int32', -1],
    [1e-5, 'float32', Math.fround(1e-5)],
    [5n, 'uint64', 5n],
    [-5n, 'int64', -5n],
    [['a', ''], 'string[]', ['a', '']],
    [[true, false], 'bool[]', [true, false]],
    [[1, 3], 'int32[]', Int32Array.of(1, 3)],
    [[1, 0.5], 'float32[]', Float32Array.of(1, 0.5)],
    [Uint16Array.of(1, 2, 3).subarray(1), 'uint16[]', Uint16Array.of(2, 3)],
    [{ type: 'float32', value: 10_000 }, 'float32', 10_000],
    [{ type: 'uint64', value: 2 ** 40 }, 'uint64', 2n ** 40n],
    [{ type: 'uint8', value: 7n }, 'uint8', 7],
    [{ type: 'float32[]', value: Int8Array.of(-1) }, 'float32[]', Float32Array.of(-1)],
    [{ type: 'string[]', value: [] }, 'string[]', []],
    [{ type: 'array[]', value: [['a']] }, 'array[]', [{ type: 'string[]', value: ['a'] }]],
  ])('case %# is stored with its type', async (given, type, value) => {
    expect((await propertiesAfter({ properties: { key: given } })).get('key')).toEqual({ type, value });
  });

  test('keep their types in a changed copy, and take the metadata in', async () => {
    const file = await ht.open(await fixture('gguf/dtypes.gguf'));
    await file.close();
    const properties = new Map([...file.properties, ['more', false]]);
    expect(describeProperties(await propertiesAfter({ properties, metadata: { by: 'me' } }))).toEqual([
      ...describeProperties(file.properties),
      ['more', 'bool', false],
      ['by', 'string', 'me'],
    ]);
  });

  test('are the values at the call', async () => {
    const properties = { typed: Int8Array.of(1), plain: ['a'] };
    const writing = propertiesAfter({ properties });
    properties.typed[0] = properties.plain[0] = 2;
    expect(Array.from((await writing).values(), ({ value }) => value[0])).toEqual([1, 'a']);
  });

  const circle = { type: 'array[]', value: [] };
  circle.value.push(circle);

  test.each([
    ['null', null, /"key" must be \{ type, value \}/],
    ['an empty array with no type', [], /"key" must be \{ type, value \}/],
    ['a mixed array', ['a', 1], /"key" must be a well-formed string, got 1/],
    ['an integer beyond 32 bits', 2 ** 32, /an integer that uint32 holds/],
    ['a fraction as an integer', { type: 'int8', value: 0.5 }, /an integer that int8 holds/],
    ['a negative count', { type: 'uint16[]', value: [-1] }, /an integer that uint16 holds/],
    ['a rounded integer', { type: 'uint64', value: 2 ** 60 }, /an integer that uint64 holds/],
    ['a float that would be infinite', { type: 'float32', value: 1e39 }, /a number that float32 holds/],
    ['a type that GGUF lacks', { type: 'float16', value: 1 }, /the type of the property "key"/],
    ['one value as an array', { type: 'int8[]', value: 1 }, /must be an array/],
    ['a misspelt field', { type: 'int8', values: 1 }, /unknown option "values"/],
    ['half of a surrogate pair', '\ud800', /well-formed/],
    ['an array that holds itself', circle, /at most 8 deep/],
    ['too many booleans', Array(5_000_001).fill(true), /5000001 strings and booleans; the limit/],
  ])('refuse %s', (_, key, message) =>
    expectError(() => ht.toBlob({}, { format, properties: { key } }), 'ARGUMENT', message),
  );
});

describe('toBlob refuses', () => {
  const [one, bytes, words, deep] = [
    ht.ones([1]),
    ht.tensor(Uint8Array.of(1)),
    ht.tensor(['a']),
    ht.ones([1, 1, 1, 1, 1]),
  ];
  const [blocks, disposed] = ht.scope(() => [0, 1].map(() => ht.ones([1, 32]).quantize('q4_0')));
  disposed.dispose();

  test.each([
    ...['safetensors', 'npy', 'npz'].map((other) => [
      `blocks in ${other}`,
      { blocks },
      { format: other },
      'DTYPE',
      new RegExp(`${other} cannot hold the q4_0 tensor "blocks"; write gguf, or dequantize`),
    ]),
    ['disposed blocks', { blocks, disposed }, { format }, 'DISPOSED', /"disposed"/],
    ['uint8', { blocks, bytes }, { format }, 'DTYPE', /gguf cannot hold the uint8 tensor "bytes"/],
    ['strings', { words }, { format }, 'DTYPE', /string tensor "words"/],
    ['five axes', { deep }, { format }, 'SHAPE', /"deep" has 5 axes/],
    ['a name that ggml would refuse', { ['é'.repeat(32)]: one }, { format }, 'ARGUMENT', /at most 63 bytes/],
    ['a name that ggml would cut', { 'a\0b': one }, { format }, 'ARGUMENT', /U\+0000/],
    ['an empty key', one, { format, metadata: { '': 'a' } }, 'ARGUMENT', /a key in gguf/],
    [
      'an odd alignment',
      one,
      { format, properties: { 'general.alignment': 24 } },
      'ARGUMENT',
      /power of two/,
    ],
    [
      'two values for a key',
      one,
      { format, properties: { a: 'b' }, metadata: { a: 'c' } },
      'ARGUMENT',
      /"a" has one/,
    ],
    ['properties in an array', one, { format, properties: [] }, 'ARGUMENT', /Map or a plain object/],
    ['properties in safetensors', one, { properties: { a: 1 } }, 'ARGUMENT', /only gguf/],
  ])('%s', (_, tensors, options, code, message) =>
    expectError(() => ht.toBlob(tensors, options), code, message),
  );
});
