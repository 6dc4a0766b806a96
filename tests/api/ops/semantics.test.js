// Promises of the API that no reference library shares.
import * as ht from 'halftensor';

await ht.init();

const valuesOf = (make) => ht.scope(() => make().toArray());

function codeOf(call) {
  try {
    ht.scope(() => void call());
  } catch (error) {
    return error instanceof ht.TensorError ? error.code : error;
  }
  return 'no error';
}

describe('a line does not depend on its neighbours', () => {
  const others = [0, 1e-30, 1e30, Infinity, NaN];

  test.each(['norm', 'std', 'variance', 'mean', 'logSumExp'])('in %s', (name) => {
    ht.scope(() => {
      const lines = ht.randn([40, 13], { seed: 1 });
      for (const value of others) {
        const together = ht.concat([lines, ht.full([1, 13], value)]);
        expect(together[name](1).slice(':-1').toArray()).toEqual(lines[name](1).toArray());
      }
    });
  });
});

describe('a list of typed arrays', () => {
  const rows = [Int16Array.of(1, -2, 3), Int16Array.of(4, 5, 300)];

  test('is a matrix of their type, which converts and reshapes', () => {
    expect(ht.scope(() => ht.tensor(rows).dtype)).toBe('int16');
    expect(valuesOf(() => ht.tensor(rows))).toEqual(rows.map((row) => [...row]));
    expect(valuesOf(() => ht.tensor(rows, { dtype: 'float16', shape: [6] }))).toEqual([1, -2, 3, 4, 5, 300]);
  });

  test('may mix types and plain arrays', () => {
    expect(valuesOf(() => ht.tensor([Int8Array.of(1), Float32Array.of(0.5), [2]]))).toEqual([
      [1],
      [0.5],
      [2],
    ]);
  });

  test('is refused if ragged, or if it could be bits', () => {
    expect(codeOf(() => ht.tensor([...rows, Int16Array.of(1)]))).toBe('SHAPE');
    expect(codeOf(() => ht.tensor([new Uint16Array(2)], { dtype: 'float16' }))).toBe('DTYPE');
  });
});

describe('strings', () => {
  const words = () => ht.tensor(['a', '', 'été', '😀'], { shape: [2, 2] });

  test('are assembled with text of their own', () => {
    const builders = [
      [(x) => ht.concat([x, x.flip()], 1), 'a||😀|été|été|😀||a'],
      [(x) => ht.stack([x.get(1), x.get(0)], 1), 'été|a|😀|'],
      [(x) => x.take([1, 1], 0), 'été|😀|été|😀'],
      [(x) => x.get(1).tile(2), 'été|😀|été|😀'],
      [(x) => x.get(1).pad([[1, 0]], '-'), '-|été|😀'],
      [(x) => x.triu(), 'a|||😀'],
      [(x) => x.transpose().flatten(), 'a|été||😀'],
      [(x) => ht.where(ht.tensor([true, false]), x.get(0), x.get(1)), 'a|😀'],
    ];
    for (const [build, expected] of builders) {
      ht.scope(() => {
        const result = ht.scope(() => build(words()));
        // Takes the place of the freed source.
        ht.tensor(['x', 'x', 'xxxx', 'xxxx']);
        expect(result.flatten().toArray().join('|')).toBe(expected);
      });
    }
  });

  test('fill a shape', () => {
    expect(valuesOf(() => ht.full([1, 2], 'é'))).toEqual([['é', 'é']]);
    expect(codeOf(() => ht.full([2], 'é', { dtype: 'int8' }))).toBe('DTYPE');
  });

  test('refuse arithmetic, writes and raw access', () => {
    const unary =
      'exp neg relu sum max argMax cumsum sort softmax normalize layerNorm rope sample nonzero histogram';
    const calls = [
      ...`${unary} view toBytes toTypedArray pointer`.split(' ').map((name) => (x) => x[name]()),
      ...'add less logicalAnd matmul linear allClose copyFrom'.split(' ').map((name) => (x) => x[name](x)),
      (x) => x.bitcast('int64'),
      (x) => x.to('float32'),
      (x) => x.fill(1),
      (x) => x.getFloat(0, 0),
      (x) => x.search(x, 1),
      (x) => ht.concat([x, ht.ones([2, 2])]),
    ];
    expect(calls.map((call) => codeOf(() => call(words())))).toEqual(calls.map(() => 'DTYPE'));
  });
});

describe('what would fill the JavaScript heap is refused', () => {
  test.each([
    ['numbers', 1, [2e8]],
    ['bigints', 1n, [5e7]],
    ['strings', 'a', [5e7]],
    ['short rows', 1, [5e7, 1]],
    ['empty rows', 1, [1e9, 0]],
  ])('as %s', (_, value, shape) => {
    expect(codeOf(() => ht.tensor(value).broadcastTo(shape).toArray())).toBe('OUT_OF_MEMORY');
  });

  test('as arrays that share their rows', () => {
    const nested = (leaf) => [1000, 1000, 1000].reduce((row, length) => Array(length).fill(row), leaf);
    expect([1, []].map((leaf) => codeOf(() => ht.tensor(nested(leaf))))).toEqual(
      Array(2).fill('OUT_OF_MEMORY'),
    );
  });
});

test('a slice may hold any amount of space', () => {
  const space = ' '.repeat(1e6);
  expect(valuesOf(() => ht.arange(5).slice(['', 1, ':', -1, ':', 2, ''].join(space)))).toEqual([1, 3]);
  expect(codeOf(() => ht.arange(5).slice(`${space}:${space}x`))).toBe('ARGUMENT');
});

test('a search of rows with no elements is quick, however many there are', () => {
  const indices = valuesOf(() => ht.zeros([2 ** 31 - 1, 0]).search(ht.zeros([1000, 0]), 2).indices);
  expect(indices).toEqual(Array(1000).fill([0, 1]));
});

test('histogram takes its options in place of the count', () => {
  expect(valuesOf(() => ht.tensor([0.5, 9.5, 11]).histogram({ range: [0, 10] }).counts)).toEqual([
    1, 0, 0, 0, 0, 0, 0, 0, 0, 1,
  ]);
});
