// Sums of like terms, whose roundings all lean one way. The exact sum is the length times one product.
import * as ht from 'halftensor';
import { scopedTest } from '../tensor/support.js';

const LENGTHS = [16, 24, 40, 64, 100, 128, 200, 256, 384, 768, 1000, 4096, 8200, 16384, 70_000, 1_000_000];
const VALUES = Array.from({ length: 24 }, (_, i) => Math.fround(0.1 + i / 29));

/** Each takes a vector, and gives its product with itself by another kernel. */
const repeated = (x, count) => x.broadcastTo([count, x.size]);
const PRODUCTS = {
  search: (x) => repeated(x, 1).search(x, 1).values,
  'one row': (x) => x.matmul(x),
  'one row by columns': (x) => x.matmul(ht.stack([x, x], 1)),
  'one row by widened columns': (x) => x.matmul(ht.stack([x, x, x, x], 1).slice(':', '::2')),
  'a short batch': (x) => repeated(x, 7).linear(repeated(x, 7)),
  'packed rows': (x) => repeated(x, 7).matmul(ht.stack(Array(7).fill(x), 1)),
};

for (const [name, product] of Object.entries(PRODUCTS)) {
  scopedTest(`${name} stays within (2 + √n) u at any length`, () => {
    const failures = [];
    for (const length of LENGTHS) {
      for (const value of length > 20_000 ? VALUES.slice(0, 3) : VALUES) {
        const result = ht.scope(() => product(ht.full([length], value)).toTypedArray()[0]);
        const error = Math.abs(result / (length * value * value) - 1) * 2 ** 24;
        if (!(error <= 2 + Math.sqrt(length))) failures.push({ length, value, error });
      }
    }
    expect(failures).toEqual([]);
  });
}

scopedTest('a cosine is within [-1, 1]', () => {
  const rows = ht.concat([ht.tensor([[1, 11]]), ht.randn([200, 2], { seed: 1 })]);
  for (const table of [rows, rows.to('float16'), rows.to('float64')]) {
    for (const k of [1, 402]) {
      const { values } = ht.concat([table, table.neg()]).search(table, k, { metric: 'cosine' });
      expect(values.abs().max().item()).toBe(1);
    }
  }
});
