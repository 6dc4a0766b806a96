import * as ht from 'halftensor';
import {
  blobBytes,
  describeAndDispose,
  describeTensor,
  expectError,
  fixture,
  fixtureNames,
  npyOf,
  toHex,
} from './support.js';

await ht.init();

const hexOf = async (blob) => toHex(await blobBytes(blob));

describe('toBlob', () => {
  test.each(fixtureNames(/^safetensors\/(?!unaligned|unsupported)/))(
    "gives the reference writer's bytes for %s",
    async (name) => {
      const bytes = await fixture(name);
      const loaded = await ht.load(bytes);
      const blob = await ht.toBlob(new Map([...loaded].reverse()), { metadata: loaded.metadata });
      loaded.dispose();
      expect(await hexOf(blob)).toBe(toHex(bytes));
    },
  );

  test.each(['scalar', 'empty', 'vector', 'bfloat16', 'text'])(
    "gives NumPy's bytes for %s.npy",
    async (name) => {
      const bytes = await fixture(`npy/${name}.npy`);
      const tensor = await ht.loadTensor(bytes);
      expect(await hexOf(await ht.toBlob(tensor, { format: 'npy' }))).toBe(toHex(bytes));
      tensor.dispose();
    },
  );

  test.each(['dtypes', 'names', 'none'])("gives numpy.savez's bytes for %s.npz", async (name) => {
    const bytes = await fixture(`npz/${name}.npz`);
    const loaded = await ht.load(bytes);
    const blob = await ht.toBlob(loaded, { format: 'npz' });
    loaded.dispose();
    expect(await hexOf(blob)).toBe(toHex(bytes));
  });

  test.each(['safetensors', 'npz'])('keeps odd names in %s', async (format) => {
    const names = ['model/data.pkl', '', '\ufeffa', 'a', 'a.npy', 'a/', 'a\\b'];
    const tensor = ht.ones([1]);
    const file = await ht.open(await ht.toBlob(new Map(names.map((name) => [name, tensor])), { format }));
    tensor.dispose();
    expect([...file.entries.keys()].sort()).toEqual(names.sort());
    await file.close();
  });

  test('gives back many strings in their order', async () => {
    const words = Array.from({ length: 10_000 }, (_, index) => `é${index}`);
    const tensor = ht.tensor(words, { shape: [2500, 4] });
    const copy = await ht.loadTensor(await ht.toBlob(tensor, { format: 'npy' }));
    expect([copy.shape, copy.toArray().flat()]).toEqual([[2500, 4], words]);
    tensor.dispose();
    copy.dispose();
  });

  test('keeps strings that are not UTF-8 as bytes', async () => {
    const tensor = await ht.loadTensor(npyOf('|S2', '2,', [0xff, 0, 0x61, 0x62]));
    const bytes = await blobBytes(await ht.toBlob(tensor, { format: 'npy' }));
    tensor.dispose();
    expect(new TextDecoder().decode(bytes)).toContain("'|S2'");
    expect(toHex(bytes.subarray(128))).toBe('ff006162');
  });

  test.each(['safetensors', 'npy', 'npz'])(
    'writes views as their values, over many chunks, in %s',
    async (format) => {
      const views = ht.scope(() => {
        const table = ht.arange(0, 1500 * 1001, 1, { dtype: 'int32' }).reshape([1500, 1001]);
        return [
          table.transpose(),
          table.slice('7:'),
          table.slice('::-1', '::3'),
          table.get(1).broadcastTo([3, 1001]),
        ];
      });
      for (const view of views) {
        const copy = await ht.loadTensor(await ht.toBlob(view, { format }), { name: 'arr_0' });
        expect(copy.equals(view)).toBe(true);
        copy.dispose();
        view.dispose();
      }
    },
  );

  test.each(['safetensors', 'npz'])(
    'holds the storage until it is done, and no longer, in %s',
    async (format) => {
      const { totalCount } = ht.memory();
      const tensor = ht.tensor([1, 2, 3], { dtype: 'float16' });
      const wanted = describeTensor(tensor);
      const writing = ht.toBlob({ tensor }, { format });
      tensor.dispose();
      ht.full([3], 9, { dtype: 'float16' }).dispose();
      expect(describeAndDispose(await ht.loadTensor(await writing))).toEqual(wanted);
      expect(ht.memory().totalCount).toBe(totalCount);
    },
  );

  const [one, float8, words, padded, disposed] = [
    ht.tensor([1]),
    ht.tensor([1], { dtype: 'float8_e5m2' }),
    ht.tensor(['a']),
    ht.tensor(['a\0']),
    ht.tensor([1]),
  ];
  disposed.dispose();

  test.each([
    ['float8 in npy', float8, { format: 'npy' }, 'DTYPE', /float8_e5m2/],
    ['float8 in npz', { one, float8 }, { format: 'npz' }, 'DTYPE', /"float8"/],
    ['strings in safetensors', { one, words }, {}, 'DTYPE', /"words"/],
    ['a string that NumPy would shorten', padded, { format: 'npy' }, 'ARGUMENT', /U\+0000/],
    ['two tensors in npy', { one, words }, { format: 'npy' }, 'ARGUMENT', /one tensor, got 2/],
    ['metadata in npz', one, { format: 'npz', metadata: { a: 'b' } }, 'ARGUMENT', /only safetensors/],
    ['metadata that is a number', one, { metadata: { step: 1 } }, 'ARGUMENT', /"step"/],
    ['metadata in a Map', one, { metadata: new Map() }, 'ARGUMENT', /plain object/],
    ['the reserved name', { __metadata__: one }, {}, 'ARGUMENT', /reserves/],
    ['a name that is a number', new Map([[1, one]]), {}, 'ARGUMENT', /name/],
    ['a name that UTF-8 cannot hold', { '\ud800': one }, {}, 'ARGUMENT', /well-formed/],
    ['a name that Python would cut', { 'a\0b': one }, { format: 'npz' }, 'ARGUMENT', /U\+0000/],
    ['an unknown format', one, { format: 'onnx' }, 'ARGUMENT', /onnx/],
    ['an array of tensors', [one], {}, 'ARGUMENT', /Map/],
    ['a value that is no tensor', { one, other: [1] }, {}, 'ARGUMENT', /"other"/],
    ['a disposed tensor', { one, disposed }, {}, 'DISPOSED', /"disposed"/],
  ])('refuses %s', (_, tensors, options, code, message) =>
    expectError(() => ht.toBlob(tensors, options), code, message),
  );
});

test('`compress` deflates an npz, and no other format', async () => {
  const tensors = { long: ht.zeros([3e6], { dtype: 'int8' }).setObject(7, -1), short: ht.tensor(['é']) };
  const reports = [];
  const blob = await ht.toBlob(tensors, {
    format: 'npz',
    compress: true,
    onProgress: (report) => reports.push(report),
  });
  expect(blob.size).toBeLessThan(30_000);
  expect(reports.at(-1).loaded).toBe(reports.at(-1).total);
  expect(reports.at(-1).total).toBeGreaterThan(3e6);
  const loaded = await ht.load(blob);
  expect(Object.entries(tensors).map(([name, tensor]) => loaded.get(name).equals(tensor))).toEqual([
    true,
    true,
  ]);
  loaded.dispose();
  await expectError(() => ht.toBlob(tensors.long, { compress: true }), 'ARGUMENT', /only npz/);
  for (const tensor of Object.values(tensors)) tensor.dispose();
});
