import * as ht from 'halftensor';
import {
  describeAndDispose,
  describeFile,
  describeLoaded,
  describeTensor,
  expected,
  expectError,
  fixture,
  fixtureNames,
  join,
  npyOf,
  safetensorsOf,
  trickle,
} from './support.js';

await ht.init();

const containers = fixtureNames(/^(?!gguf\/split\/model-00001).*\.(safetensors|gguf|npy|npz)$/);
const loadable = containers.filter((name) => !/npy\/(complex|record|pickle)/.test(name));

describe('files from the reference writers, and from our own releases', () => {
  test.each(containers)('open reads %s as Python does', async (name) => {
    expect(await describeFile(await fixture(name))).toEqual(expected[name]);
  });

  test.each(loadable)('load reads %s from every kind of source', async (name) => {
    const bytes = await fixture(name);
    const { totalCount } = ht.memory();
    const offset = join([1, 2, 3], bytes, [4]);
    const sources = [
      bytes.buffer,
      new DataView(offset.buffer, 3, bytes.length),
      new Blob([bytes]),
      new File([bytes], 'misnamed.txt'),
      new Response(bytes),
      trickle(bytes, 7),
    ];
    for (const source of sources) expect(describeLoaded(await ht.load(source))).toEqual(expected[name]);
    expect(ht.memory().totalCount).toBe(totalCount);
  });

  test.each(['safetensors/dtypes.safetensors', 'npz/deflated.npz'])(
    'a Response of %s is read in any order',
    async (name) => {
      expect(await describeFile(trickle(await fixture(name), 5))).toEqual(expected[name]);
    },
  );

  test("a view of the library's own heap is a source", async () => {
    for (const name of ['safetensors/names.safetensors', 'npz/deflated.npz', 'npy/text.npy']) {
      const holder = ht.tensor(await fixture(name));
      expect(describeLoaded(await ht.load(holder.view()))).toEqual(expected[name]);
      holder.dispose();
    }
  });

  test.each([0x7b, 0x3c, 0x80, 0x4b50])(
    'a safetensors header of length %d is no other signature',
    async (length) => {
      const header = JSON.stringify({ x: { dtype: 'U8', shape: [1], data_offsets: [0, 1] } });
      const tensor = await ht.loadTensor(safetensorsOf(header.padEnd(length), [9]));
      expect(describeAndDispose(tensor).hex).toBe('09');
    },
  );

  test.each([
    ['|V2', 'bfloat16', [0xc0, 0x3f]],
    ['bfloat16', 'bfloat16', [0xc0, 0x3f]],
    ['<f1', 'float8_e5m2', [0x3e]],
    ['float8_e4m3fn', 'float8_e4m3fn', [0x3c]],
  ])("the npy type '%s' of ml_dtypes is %s", async (descr, dtype, bytes) => {
    const tensor = await ht.loadTensor(npyOf(descr, '', bytes));
    expect([tensor.dtype, tensor.item()]).toEqual([dtype, 1.5]);
    tensor.dispose();
  });
});

describe('load', () => {
  test.each(['float16', 'bfloat16'])(
    "to %s gives PyTorch's bits, and leaves integers alone",
    async (dtype) => {
      const bytes = await fixture('safetensors/weights-float32.safetensors');
      for (const source of [bytes, trickle(bytes, 3)]) {
        expect(describeLoaded(await ht.load(source, { dtype }))).toEqual(
          expected[`safetensors/weights-${dtype}.safetensors`],
        );
      }
    },
  );

  test('gives a Map of the named tensors, which it can dispose', async () => {
    const loaded = await ht.load(await fixture('safetensors/names.safetensors'), {
      names: ['poids/été', '__proto__', '2', '2'],
    });
    expect(loaded instanceof Map).toBe(true);
    expect([...loaded.keys()]).toEqual(['2', '__proto__', 'poids/été']);
    expect(Object.entries(loaded.metadata)).toEqual([['__proto__', 'é\n']]);
    loaded.dispose();
    expect([...loaded.values()].map((tensor) => tensor.isDisposed)).toEqual([true, true, true]);
  });

  test('joins no scope', async () => {
    const bytes = await fixture('npz/stored.npz');
    const file = await ht.open(bytes);
    let calls;
    ht.scope(
      () => void (calls = [ht.loadTensor(bytes, { name: 'text' }), file.read('fortran'), file.read('text')]),
    );
    const tensors = await Promise.all(calls);
    expect(tensors.map((tensor) => describeAndDispose(tensor).dtype)).toEqual([
      'string',
      'float32',
      'string',
    ]);
    await file.close();
  });
});

describe('a type that we lack', () => {
  test('is listed, fails by name, and does not block the others', async () => {
    const bytes = await fixture('safetensors/unsupported.safetensors');
    const file = await ht.open(bytes);
    expect([...file.entries]).toEqual([
      ['complex', { dtype: 'complex64', shape: [2], numBytes: 16, unsupported: true }],
      ['plain', { dtype: 'float32', shape: [3], numBytes: 12 }],
      ['nibbles', { dtype: 'float4_e2m1fn', shape: [4], numBytes: 2, unsupported: true }],
    ]);
    await expectError(() => file.read('nibbles'), 'DTYPE', /"nibbles" is float4/);
    await file.close();
    await expectError(
      () => ht.load(bytes, { names: ['plain', 'complex'] }),
      'DTYPE',
      /"complex" is complex64/,
    );

    const loaded = await ht.load(bytes);
    expect(loaded.get('plain').toArray()).toEqual([0, 1, 2]);
    await expectError(() => loaded.get('complex'), 'DTYPE', /"complex" is complex64/);
    loaded.dispose();
  });

  test.each(['complex', 'record', 'pickle'])('fails a load of nothing else: %s', async (kind) => {
    const bytes = await fixture(`npy/${kind}.npy`);
    await expectError(() => ht.load(bytes), 'DTYPE', new RegExp(kind));
  });
});

describe('rows', () => {
  test.each(loadable)('every range of %s is that slice of the whole', async (name) => {
    const file = await ht.open(new Blob([await fixture(name)]));
    const found = [];
    const wanted = [];
    for (const [key, { shape, hex, strings, dtype }] of expected[name].tensors) {
      if (!shape?.length) continue;
      const values = hex ?? strings;
      const perRow = values.length / (shape[0] || 1);
      const bounds = [...new Set([0, 1, shape[0] >> 1, shape[0]])].filter((row) => row <= shape[0]);
      for (const start of bounds) {
        for (const stop of bounds.filter((row) => row >= start)) {
          found.push(describeAndDispose(await file.read(key, { rows: [start, stop] })));
          const part = values.slice(start * perRow, stop * perRow);
          wanted.push({
            dtype,
            shape: [stop - start, ...shape.slice(1)],
            [strings ? 'strings' : 'hex']: part,
          });
        }
      }
    }
    await file.close();
    expect(found).toEqual(wanted);
    expect(file.entries.size).toBe(expected[name].tensors.length);
  });

  test.each([
    [100_003, 7],
    [701, 1000],
  ])('of a Fortran array of [%d,%d] cross chunks', async (rows, columns) => {
    const data = new Uint8Array(Int32Array.from({ length: rows * columns }, (_, index) => index).buffer);
    const file = await ht.open(npyOf('<i4', `${rows}, ${columns}`, data, 'True'));
    for (const [start, stop] of [
      [5, 8],
      [1, rows],
      [0, rows],
    ]) {
      const part = await file.read('arr_0', { rows: [start, stop], dtype: 'float64' });
      const isRight = (value, index) =>
        value === start + Math.floor(index / columns) + (index % columns) * rows;
      expect([part.shape, part.toTypedArray().every(isRight)]).toEqual([[stop - start, columns], true]);
      part.dispose();
    }
    await file.close();
  });

  test('may be read at once, and close waits for them', async () => {
    const name = 'safetensors/dtypes.safetensors';
    const file = await ht.open(trickle(await fixture(name), 16));
    const reads = Promise.all(
      expected[name].tensors.map(async ([key]) => [key, describeAndDispose(await file.read(key))]),
    );
    await file.close();
    expect(await reads).toEqual(expected[name].tensors);
    await expectError(() => file.read('int8'), 'DISPOSED', /closed/);
    await file.close();
  });
});

describe('mistakes in a call', () => {
  const weights = () => fixture('safetensors/weights-float32.safetensors');

  test('loadTensor checks a partial shape and converts any numeric dtype', async () => {
    const steps = await ht.loadTensor(await weights(), { name: 'steps', shape: [-1], dtype: 'float64' });
    expect(steps.toArray()).toEqual([1, 2 ** 40, -70000]);
    expect(describeTensor(steps).dtype).toBe('float64');
    steps.dispose();
  });

  test.each([
    ['no name among several', (bytes) => ht.loadTensor(bytes), 'ARGUMENT', /"weight".*choose one/],
    [
      'a wrong name',
      (bytes) => ht.loadTensor(bytes, { name: 'bias' }),
      'ARGUMENT',
      /no tensor "bias".*"edges"/,
    ],
    [
      'a prefixed name',
      (bytes) => ht.load(bytes, { names: ['model.weight'] }),
      'ARGUMENT',
      /similar: "weight"$/,
    ],
    [
      'a wrong shape',
      (bytes) => ht.loadTensor(bytes, { name: 'weight', shape: [null, 4] }),
      'SHAPE',
      /\[7,5\]/,
    ],
    ['an integer dtype for all', (bytes) => ht.load(bytes, { dtype: 'int8' }), 'DTYPE', /float/],
    [
      'numbers as strings',
      (bytes) => ht.loadTensor(bytes, { name: 'steps', dtype: 'string' }),
      'DTYPE',
      /string/,
    ],
    ['an unknown option', (bytes) => ht.load(bytes, { name: 'weight' }), 'ARGUMENT', /name/],
    ['one name for names', (bytes) => ht.load(bytes, { names: 'weight' }), 'ARGUMENT', /must be an array/],
    ['a bad signal', (bytes) => ht.open(bytes, { signal: new AbortController() }), 'ARGUMENT', /AbortSignal/],
    ['a bad callback', (bytes) => ht.open(bytes, { onProgress: 1 }), 'ARGUMENT', /function/],
    ['no source', () => ht.load(undefined), 'ARGUMENT', /source/],
    ['a promise for a source', (bytes) => ht.load(Promise.resolve(bytes)), 'ARGUMENT', /source/],
  ])('%s', async (_, call, code, message) => {
    const bytes = await weights();
    await expectError(() => call(bytes), code, message);
  });

  test('rows outside the tensor', async () => {
    const file = await ht.open(await weights());
    for (const rows of [
      [0, 8],
      [-1, 2],
      [3, 2],
    ])
      await expectError(() => file.read('weight', { rows }), 'INDEX', /\[7,5\]/);
    for (const rows of [[0.5, 2], [1], 3])
      await expectError(() => file.read('weight', { rows }), 'ARGUMENT', /rows/);
    await file.close();
  });

  test('a response that was already read', async () => {
    const response = new Response(await weights());
    await response.arrayBuffer();
    await expectError(() => ht.load(response), 'ARGUMENT', /already been read/);
  });
});

test('`names` may be a function, and one that throws leaves nothing', async () => {
  const tensor = ht.ones([2]);
  const blob = await ht.toBlob({ 'a.weight': tensor, 'a.bias': tensor, 'b.weight': tensor });
  tensor.dispose();
  const before = ht.memory().totalCount;
  for (const [names, keys] of [
    [(name) => name.endsWith('weight'), ['a.weight', 'b.weight']],
    [() => false, []],
  ]) {
    const loaded = await ht.load(blob, { names });
    expect([...loaded.keys()]).toEqual(keys);
    loaded.dispose();
  }
  const failure = new Error('from the caller');
  const names = () => {
    throw failure;
  };
  expect(await ht.load(blob, { names }).catch((error) => error)).toBe(failure);
  expect(ht.memory().totalCount).toBe(before);
});
