// Products of a few rows change kernel with their sizes and dtypes, so these go to both sides of each limit.
// The operands are small integers, whose sums are exact in any order.
import * as ht from 'halftensor';
import { scopedTest } from '../tensor/support.js';

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
const integers = (shape, seed, dtype = 'float32') =>
  ht.rand(shape, { seed }).mul(15).floor().sub(7).to(dtype);

function plainLinear(x, weights, bias) {
  const [[rows, depth], [columns]] = [x.shape, weights.shape];
  const [left, right, start] = [x, weights, bias].map((tensor) => tensor?.to('float64').toTypedArray());
  return Float64Array.from({ length: rows * columns }, (_, i) => {
    const [row, column] = [Math.floor(i / columns), i % columns];
    let sum = start?.[column] ?? 0;
    for (let k = 0; k < depth; k++) sum += left[row * depth + k] * right[column * depth + k];
    return sum;
  });
}

function countWrong(result, expected) {
  const values = result.to('float64').toTypedArray();
  expect(values.length).toBe(expected.length);
  return expected.filter((value, i) => !Object.is(value + 0, values[i] + 0)).length;
}

/** The same weights, with memory running along their rows or along their columns. */
const LAYOUTS = {
  rows: (weights) => weights,
  columns: (weights) => weights.transpose().contiguous().transpose(),
};

const SIZES = {
  'any number of rows': [...range(1, 26), 32, 33, 48, 49, 64, 65].map((rows) => [rows, 72, 328]),
  'any number of columns': [...range(1, 17), 64, 65, 80, 88, 512, 1032, 2048, 2049].map((columns) => [
    7 + (columns % 2),
    columns,
    128,
  ]),
  'any depth': [120, 128, 136, 144, 152, 255, ...range(256, 264), 2048, 2056, 4089, 4096, 4104].flatMap(
    (depth) => [3, 7].map((rows) => [rows, 72, depth]),
  ),
  'the most values on the left': [
    [32, 9, 4096],
    [33, 9, 4096],
    [64, 9, 2048],
  ],
};

for (const dtype of ['float32', 'float16', 'bfloat16', 'int8']) {
  for (const [layout, arrange] of Object.entries(LAYOUTS)) {
    describe(`${dtype} weights that lie in ${layout}`, () => {
      test.each(Object.keys(SIZES))('take %s', async (name) => {
        await ht.init();
        const failures = SIZES[name].filter(([rows, columns, depth]) =>
          ht.scope(() => {
            const [x, bias] = [integers([rows, depth], 1), integers([columns], 2)];
            const weights = arrange(integers([columns, depth], 3, dtype));
            return countWrong(x.linear(weights, bias), plainLinear(x, weights, bias)) > 0;
          }),
        );
        expect(failures).toEqual([]);
      });

      scopedTest('may be a view, as may the batch', () => {
        const [x, weights] = [integers([24, 544], 1), arrange(integers([160, 544], 2, dtype))];
        const views = [
          (tensor) => tensor.slice('1::2', '3:275'),
          (tensor) => tensor.slice('::-1'),
          (tensor) => tensor.slice(':', '::2'),
          (tensor) => tensor.slice(':1').broadcastTo(tensor.shape),
        ];
        for (const view of views)
          expect(countWrong(view(x).linear(view(weights)), plainLinear(view(x), view(weights)))).toBe(0);
      });

      scopedTest('give equal rows the same bits, wherever they are in the batch', () => {
        const weights = arrange(ht.randn([72, 384], { seed: 1 }).mul(9).to(dtype));
        for (const rows of [5, 7, 9, 13, 14]) {
          const result = ht.randn([384], { seed: 2 }).broadcastTo([rows, 384]).linear(weights).toArray();
          expect(result).toEqual(Array(rows).fill(result[0]));
        }
      });
    });
  }
}

for (const [layout, arrange] of Object.entries(LAYOUTS)) {
  for (const dtype of ['float16', 'bfloat16']) {
    scopedTest(`a 16-bit batch by ${dtype} ${layout} is rounded once`, () => {
      const [x, weights] = [integers([12, 384], 1, dtype), arrange(integers([2056, 384], 2, dtype))];
      const expected = ht.tensor(plainLinear(x, weights)).to(dtype).to('float64').toTypedArray();
      expect(countWrong(x.linear(weights), expected)).toBe(0);
    });

    scopedTest(`every finite ${dtype} in ${layout} is read as it converts`, () => {
      const all = ht.arange(0, 65536, { dtype: 'int32' }).to('uint16').bitcast(dtype);
      const weights = arrange(ht.where(all.isFinite(), all, 0).reshape([256, 256]));
      // The first height decodes bfloat16 in registers, and the second widens it beforehand.
      for (const height of [4, 32]) {
        const parts = range(0, 256 / height - 1).map((part) =>
          ht
            .eye(256)
            .slice(`${part * height}:${(part + 1) * height}`)
            .linear(weights),
        );
        expect(countWrong(ht.concat(parts), weights.transpose().to('float64').toTypedArray())).toBe(0);
      }
    });
  }

  for (const dtype of ['float32', 'float16', 'bfloat16']) {
    scopedTest(`a NaN or an infinity in ${dtype} ${layout} reaches only its own results`, () => {
      // The first product leaves NaN in the working memory, where the padding of later ones will lie.
      ht.full([16, 520], NaN).linear(arrange(ht.full([72, 520], NaN, { dtype: 'float16' })));
      for (const depth of [259, 264]) {
        const x = integers([7, depth], 1).setFloat(NaN, 6, depth - 1);
        const weights = arrange(
          integers([72, depth], 2, dtype)
            .setFloat(Infinity, 4, 0)
            .setFloat(NaN, 71, depth - 1),
        );
        expect(countWrong(x.linear(weights), plainLinear(x, weights))).toBe(0);
      }
    });
  }
}

scopedTest('a tall matrix by a few columns is right, though the factors change places', () => {
  for (const columns of range(2, 6)) {
    const [x, weights] = [integers([75, 256], 1, 'bfloat16'), integers([columns, 256], 2)];
    expect(countWrong(x.matmul(weights.transpose()), plainLinear(x, weights))).toBe(0);
  }
});
