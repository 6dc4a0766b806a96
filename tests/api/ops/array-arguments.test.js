// Arrays and typed arrays in the place of tensors, and results that hold several tensors.
import * as ht from 'halftensor';
import { accounts, counting, expectRefusal, scopedTest } from '../tensor/support.js';

const described = (x) => [x.dtype, x.toArray()];

scopedTest('a typed array is a tensor of its own type, and is freed with the call', () => {
  const x = counting([2, 3], 'float16');
  const blocks = ht.ones([2, 32]).quantize('q8_0');
  const [row, positions] = [Float32Array.of(1, 0, 2), Int32Array.of(1, 0)];
  const calls = [
    [row, (v) => x.add(v)],
    [Float64Array.from(row), (v) => x.rsub(v)],
    [row, (v) => x.less(v)],
    [row, (v) => x.clip(v, 4)],
    [row, (v) => x.matmul(v)],
    [[row, row], (v) => x.linear(v)],
    [row, (v) => x.search(v, 2).values],
    [row, (v) => ht.searchTables([x, x], v, 3).indices],
    [new Float32Array(32).fill(1), (v) => blocks.search(v, 1).values],
    [row, (v) => ht.where(v, x, v)],
    [row, (v) => ht.einsum('ij,j', x, v)],
    [row, (v) => x.flatten().searchSorted(v)],
    [positions, (v) => ht.linalg.lstsq(x, v)],
    [positions, (v) => x.take(v, 1)],
    [positions, (v) => blocks.take(v, 0)],
    [positions, (v) => x.repeat(v, 0)],
    [[positions], (v) => x.takeAlongAxis(v, 1)],
  ];
  for (const [values, call] of calls) {
    const before = accounts();
    const outcome = ht.scope(() => described(call(values)));
    expect(accounts()).toEqual(before);
    expect([`${call}`, outcome]).toEqual([`${call}`, described(call(ht.tensor(values)))]);
  }
});

scopedTest('no tensor but the result outlives a call', () => {
  const x = counting([3]);
  for (const call of [
    () => x.add([1, 2, 3]),
    () => x.select([1, 0, 1]),
    () => x.take([2], 0),
    () => x.quantile([0.5]),
  ]) {
    const before = accounts();
    call().dispose();
    expect(accounts()).toEqual(before);
  }
});

scopedTest('plain numbers enter as one number would', () => {
  const of = (dtype) => ht.tensor([1, 2], { dtype });
  expect(
    described(
      of('float16')
        .mul([2 ** 20, 1])
        .to('float32'),
    ),
  ).toEqual(['float32', [Infinity, 2]]);
  expect(described(of('float16').div([2 ** 20, 1]))).toEqual(['float16', [2 ** -20, 2]]);
  expect(described(of('float64').add([0.1, 0.2]))).toEqual(['float64', [1.1, 2.2]]);
  expect(described(of('uint8').add([1, 2]))).toEqual(['uint8', [2, 4]]);
  expect(described(of('uint8').mul([0.5, 2]))).toEqual(['float32', [0.5, 4]]);
  expect(described(of('bool').add([1, 2]))).toEqual(['int32', [2, 3]]);
  expect(described(of('bfloat16').matmul([[1], [2]]))).toEqual(['bfloat16', [5]]);
  expect(described(ht.where([true, false], [7, 8], of('float16')))).toEqual(['float16', [7, 2]]);
  expect(of('uint8').less([-1, 300]).toArray()).toEqual([false, true]);
  expect(ht.tensor([2 ** 24 + 1], { dtype: 'int32' }).equals([2 ** 24 + 1])).toBe(true);
  expect(of('float32').div(10).allClose([0.1, 0.2])).toBe(true);
  const bytes = of('uint8');
  expectRefusal('ARGUMENT', () => bytes.add([1, 300]), /300/);
  const [x, out] = [of('float32'), of('float32')];
  expect(x.rdiv([4, 6], { out }).toArray()).toEqual([4, 3]);
  expect(
    described(
      ht.linalg.solve(
        [
          [2, 0],
          [0, 4],
        ],
        [1, 1],
      ),
    ),
  ).toEqual(['float32', [0.5, 0.25]]);

  const table = ht.tensor([[255], [1]], { dtype: 'uint8' });
  expect(table.search([3], 2, { metric: 'hamming' }).values.toArray()).toEqual([1, 6]);
});

scopedTest('a mask is booleans, or 0 and 1, and never a list of indices', () => {
  const x = counting([3, 1]);
  for (const mask of [[false, true, true], [0, 1, 1], Uint8Array.of(0, 1, 1)]) {
    expect(x.select(mask).toArray()).toEqual([[1], [2]]);
    expect(x.flatten().clone().fillWhere(mask, [7, 8, 9]).toArray()).toEqual([0, 8, 9]);
    expect(x.search([-1], 1, { mask }).indices.toArray()).toEqual([1]);
  }
  const cache = x.reshape([1, 1, 3, 1]);
  expect(
    ht
      .attention(cache, cache, cache, { mask: [false, true, false] })
      .flatten()
      .toArray(),
  ).toEqual([1, 1, 1]);
  expectRefusal('ARGUMENT', () => x.select([0, 1, 2]), /the mask must be booleans, or 0 and 1/);
  expectRefusal('ARGUMENT', () => x.take([0.5], 0), /integers/);
  expectRefusal('INDEX', () => x.take([2 ** 60], 0));
  expectRefusal('SHAPE', () => x.add([[1], [2, 3]]));
  const loop = [];
  loop.push(loop);
  expectRefusal('SHAPE', () => x.matmul(loop));
});

scopedTest('writing in place reads its operands first, and writes nothing if it fails', () => {
  const x = counting([2, 2]);
  expect(x.fillWhere([true, true], x.T).toArray()).toEqual([
    [0, 2],
    [1, 3],
  ]);
  expect(x.putAlongAxis([[1, 0]], x, 1).toArray()).toEqual([
    [2, 0],
    [3, 1],
  ]);
  const flags = ht.tensor([true, false, false]);
  expect(flags.fillWhere(flags.flip(), flags.logicalNot()).toArray()).toEqual([true, false, true]);
  expectRefusal('INDEX', () => x.putAlongAxis([[0], [2]], 9, 1));
  x.diagonal().fill(7);
  expect(x.toArray()).toEqual([
    [7, 0],
    [3, 7],
  ]);
  const spread = x.get(0).broadcastTo([2, 2]);
  expectRefusal('ARGUMENT', () => spread.fillWhere([true], 1), /read-only/);
});

scopedTest('`T` is a view, and `einsum` and `roll` never are', () => {
  const x = counting([2, 3]);
  const copies = [
    ht.einsum('ij->ij', x),
    ht.einsum('ij->ji', x).T,
    x.roll(0, 0),
    x.roll([], []),
    x.repeat(1, 0),
  ];
  x.T.fill(9);
  expect([x.T.shape, x.min().item()]).toEqual([[3, 2], 9]);
  for (const copy of copies)
    expect(copy.toArray()).toEqual([
      [0, 1, 2],
      [3, 4, 5],
    ]);
});

scopedTest('`einsum` takes an order that keeps what is on the way small', () => {
  // From the left, the first product alone would take 40 GB.
  const v = ht.ones([100_000]);
  expect(ht.einsum('i,j,j,i', v, v, v, v).item()).toBe(1e10);
  expectRefusal('ARGUMENT', () => ht.einsum(Array(65).fill('i').join(), ...Array(65).fill(v)), /at most 64/);
});

scopedTest('`unique` takes text, in the order of code points', () => {
  // From np.unique(..., return_inverse=True, return_counts=True).
  const { values, counts, inverse } = ht
    .tensor([
      ['b', '\u{1f600}'],
      ['\uff21', 'b'],
    ])
    .unique();
  expect([values, counts, inverse].map((x) => x.toArray())).toEqual([
    ['b', '\uff21', '\u{1f600}'],
    [2, 1, 1],
    [
      [0, 2],
      [1, 0],
    ],
  ]);
});

scopedTest('a result of several tensors is disposed as one, and is otherwise plain', () => {
  const x = ht.eye(3);
  const calls = [
    () => x.topK(2),
    () => x.search([1, 0, 0], 2),
    () => ht.searchTables([x], [1, 0, 0], 2),
    () => x.histogram(),
    () => x.unique(),
    () => x.split(3),
    () => ht.meshgrid([1, 2], [3]),
    ...['slogdet', 'qr', 'eigh', 'svd'].map((name) => () => ht.linalg[name](x)),
  ];
  for (const call of calls) {
    for (const key of ['dispose', Symbol.dispose ?? Symbol.for('Symbol.dispose')]) {
      const before = accounts();
      const result = ht.scope(call);
      expect(Object.values(result).map((part) => part.isDisposed)).toEqual(
        Object.keys(result).map(() => false),
      );
      result[key]();
      expect(Object.values(result).every((part) => part.isDisposed)).toBe(true);
      expect(accounts()).toEqual(before);
    }
  }
});
