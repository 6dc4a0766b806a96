// The option `quantize`. The bytes of `Tensor.quantize`, which some cases compare with, are checked in quantized/.
import * as ht from 'halftensor';
import {
  blobBytes,
  describeAndDispose,
  describeTensor,
  expectError,
  failureOf,
  fixture,
  ggufOf,
  npyOf,
  toHex,
  trickle,
} from './support.js';

await ht.init();

const weights = await fixture('gguf/weights.gguf');
const typesOf = (loaded) => Array.from(loaded.values(), (tensor) => tensor.format ?? tensor.dtype);
const isSame = (a, b) => a.length === b.length && a.every((byte, index) => byte === b[index]);

describe.each(['q8_0', 'q4_0'])('%s', (quantize) => {
  test.each(['gguf', 'safetensors', 'npz'])("from %s gives the gguf package's file", async (format) => {
    const wanted = await fixture(`gguf/weights-${quantize}.gguf`);
    const [floats, reference] = [await ht.load(weights), await ht.load(wanted)];
    const bytes = await blobBytes(await ht.toBlob(floats, { format }));
    for (const source of [bytes, trickle(bytes, 7)]) {
      const loaded = await ht.load(source, { quantize });
      const inOrder = new Map([...floats.keys()].map((name) => [name, loaded.get(name)]));
      const blob = await ht.toBlob(inOrder, { format: 'gguf', properties: reference.properties });
      expect(toHex(await blobBytes(blob))).toBe(toHex(wanted));
      loaded.dispose();
    }
    floats.dispose();
    reference.dispose();
  });
});

describe('what each tensor becomes', () => {
  test.each([
    ['weights', { quantize: 'keep' }, 'float32 float16 bfloat16 float32 float32 int8'],
    ['weights', { quantize: 'q4_k' }, 'float32 float16 bfloat16 float32 float32 int8'],
    ['weights', { quantize: 'q4_0', dtype: 'float16' }, 'q4_0 q4_0 q4_0 float16 float16 int8'],
    ['weights-q8_0', { quantize: undefined }, 'float32 float32 float32 float32 float32 int8'],
    ['weights-q8_0', { dtype: 'bfloat16' }, 'bfloat16 bfloat16 bfloat16 bfloat16 bfloat16 int8'],
    ['weights-q8_0', { quantize: 'keep', dtype: 'float16' }, 'q8_0 q8_0 q8_0 float16 float16 int8'],
    ['weights-q8_0', { quantize: 'q4_0' }, 'q8_0 q8_0 q8_0 float32 float32 int8'],
  ])('%s with %j', async (name, options, types) => {
    const { totalCount } = ht.memory();
    const loaded = await ht.load(await fixture(`gguf/${name}.gguf`), options);
    expect(typesOf(loaded).join(' ')).toBe(types);
    loaded.dispose();
    expect(ht.memory().totalCount).toBe(totalCount);
  });

  test('loadTensor follows the same rule', async () => {
    const typeOf = async (name) =>
      describeAndDispose(await ht.loadTensor(weights, { name, quantize: 'q8_0' }));
    expect(await typeOf('half.weight')).toMatchObject({ format: 'q8_0', shape: [3, 64] });
    expect(await typeOf('vector.bias')).toMatchObject({ dtype: 'float32', shape: [32] });
  });

  test('an empty matrix is quantised too', async () => {
    const empty = await ht.loadTensor(npyOf('<f4', '0, 32', [], 'True'), { quantize: 'q4_0' });
    expect(describeAndDispose(empty)).toEqual({ format: 'q4_0', shape: [0, 32], hex: '' });
  });
});

describe.each(['blocks', 'big-endian'])('the stored blocks of %s.gguf', (name) => {
  test('are kept, whole or by rows, and decode as they do on the way', async () => {
    const file = await ht.open(trickle(await fixture(`gguf/${name}.gguf`), 13));
    const formats = [...file.entries].filter(([, { format }]) => format);
    expect(formats.length).toBeGreaterThan(4);
    for (const [key, { format }] of formats) {
      for (const rows of [undefined, [1, 2], [1, 1]]) {
        const blocks = await file.read(key, { rows, quantize: 'keep' });
        expect([blocks instanceof ht.QuantizedTensor, blocks.format]).toEqual([true, format]);
        for (const dtype of ['float32', 'bfloat16', 'float64']) {
          const decoded = await file.read(key, { rows, dtype });
          expect(describeAndDispose(blocks.dequantize(dtype))).toEqual(describeAndDispose(decoded));
        }
        blocks.dispose();
      }
    }
    await file.close();
  });
});

describe('a matrix of many chunks', () => {
  const [ROWS, COLUMNS] = [1501, 768];
  const matrix = ht.randn([ROWS, COLUMNS], { seed: 1 });
  const shape = `${ROWS}, ${COLUMNS}`;
  const swapped = (bytes) => bytes.map((_, index) => bytes[index ^ 3]);
  const byColumns = () => ht.scope(() => matrix.transpose().toBytes());
  const quantized = (format, rows = ':') => ht.scope(() => matrix.slice(rows).quantize(format).toBytes());

  test.each([
    ['row-major', 'q4_k', () => npyOf('<f4', shape, matrix.toBytes())],
    ['big-endian', 'q6_k', () => npyOf('>f4', shape, swapped(matrix.toBytes()))],
    ['Fortran', 'q8_0', () => npyOf('<f4', shape, byColumns(), 'True')],
    ['big-endian Fortran', 'q4_0', () => npyOf('>f4', shape, swapped(byColumns()), 'True')],
  ])('in %s order streams to the %s that `quantize` gives', async (_, quantize, fileOf) => {
    const bytes = fileOf();
    let last;
    const whole = await ht.loadTensor(trickle(bytes, 300_007), {
      quantize,
      onProgress: (now) => (last = now),
    });
    expect(isSame(whole.toBytes(), quantized(quantize))).toBe(true);
    expect(last).toEqual({ loaded: bytes.length, total: bytes.length });
    whole.dispose();

    const file = await ht.open(bytes);
    const part = await file.read('arr_0', { quantize, rows: [901, 1400] });
    await file.close();
    expect(isSame(part.toBytes(), quantized(quantize, '901:1400'))).toBe(true);
    part.dispose();
  });

  test('is kept and decoded across chunks that cut its blocks', async () => {
    const blocks = matrix.quantize('q8_0');
    const bytes = await blobBytes(await ht.toBlob(blocks, { format: 'gguf' }));
    const [kept, decoded] = [await ht.loadTensor(bytes, { quantize: 'keep' }), await ht.loadTensor(bytes)];
    expect(isSame(kept.toBytes(), blocks.toBytes())).toBe(true);
    expect(ht.scope(() => decoded.equals(blocks.dequantize()))).toBe(true);
    for (const tensor of [blocks, kept, decoded]) tensor.dispose();
  });

  test.each(['False', 'True'])('leaves nothing when it is cancelled (Fortran order: %s)', async (fortran) => {
    const controller = new AbortController();
    const onProgress = ({ loaded }) => loaded > 2e6 && controller.abort('enough');
    const options = { quantize: 'q4_0', signal: controller.signal, onProgress };
    expect(await failureOf(() => ht.load(npyOf('<f4', shape, matrix.toBytes(), fortran), options))).toBe(
      'enough',
    );
  });

  test('with a NaN near its end is refused by name, and nothing is left', async () => {
    const bad = matrix.clone();
    bad.setFloat(NaN, ROWS - 1, 5);
    const blob = await ht.toBlob({ a: matrix, bad });
    bad.dispose();
    await expectError(() => ht.load(blob, { quantize: 'q8_0' }), 'ARGUMENT', /^load: "bad": .*NaN/);
  });
});

describe('mistakes', () => {
  test.each(['q5_k', 'float16', true, null])('quantize: %j', async (quantize) => {
    const file = await ht.open(weights);
    for (const call of [
      () => ht.load(weights, { quantize }),
      () => ht.loadTensor(weights, { name: 'counts', quantize }),
      () => file.read('counts', { quantize }),
    ]) {
      await expectError(call, 'ARGUMENT', /quantize must be one of \["keep",.*"q4_0"/);
    }
    await file.close();
  });

  test('rows that cut a block of a vector', async () => {
    const data = Uint8Array.from({ length: 68 }, (_, index) => index);
    const file = await ht.open(ggufOf({ tensors: [['x', 8, [64]]], data }));
    await expectError(() => file.read('x', { rows: [1, 64] }), 'INDEX', /block of 32/);
    const second = await file.read('x', { rows: [32, 64], quantize: 'keep' });
    expect(describeTensor(second).hex).toBe(toHex(data.subarray(34)));
    second.dispose();
    await file.close();
  });
});
