// A search for a few rows rules most out by estimates. A search for all of them scores each, so it is the reference.
import * as ht from 'halftensor';
import { scopedTest } from '../tensor/support.js';

const [ROWS, LENGTH, K] = [5000, 52, 7];
const METRICS = ['dot', 'cosine', 'l2'];

const noise = (shape, seed) => ht.randn(shape, { seed });
const keeping = (share) => ht.rand([ROWS], { seed: 3 }).less(share);
const ofRows = (values) => values.reshape([-1, 1]);

/** Rows that fit 8-bit integers, and queries for them. */
const DATA = {
  'ordinary rows': () => [noise([ROWS, LENGTH], 1).mul(20), noise([9, LENGTH], 2)],
  'mostly zero rows': () => [
    noise([ROWS, LENGTH], 1)
      .mul(20)
      .mul(ofRows(keeping(0.001))),
    noise([9, LENGTH], 2),
  ],
  'a common offset': () => [noise([ROWS, LENGTH], 1).add(100), noise([9, LENGTH], 2).mul(0.01).add(100)],
  'rows that get better': () => [
    noise([ROWS, LENGTH], 1).add(ofRows(ht.arange(ROWS).div(50))),
    noise([9, LENGTH], 2).add(100),
  ],
  'repeated rows': () => [
    noise([5, LENGTH], 1)
      .mul(20)
      .tile([ROWS / 5, 1]),
    noise([9, LENGTH], 2),
  ],
  // Rounding the query to 16 bits leaves only its first value, which no row tells from another.
  'queries with one huge value': () => {
    const [rows, queries] = [noise([ROWS, LENGTH], 1).mul(20), noise([9, LENGTH], 2)];
    rows.slice(':', 0).fill(0);
    queries.slice(':', 0).fill(1e6);
    return [rows, queries];
  },
};

const formsOf = (queries) => [queries, queries.get(0), queries.get(0).to('float64')];
const plain = ({ values, indices }, count) =>
  [values, indices].map((x) => x.slice('...', `:${count}`).toArray());

describe.each(['float32', 'bfloat16', 'float16', 'float8_e4m3fn', 'int8', 'uint8'])('%s', (dtype) => {
  for (const [name, make] of Object.entries(DATA)) {
    scopedTest(`${name} give the start of the whole ranking`, () => {
      const [rows, queries] = make();
      const table = rows.to(dtype);
      for (const metric of METRICS) {
        for (const wanted of formsOf(queries)) {
          const whole = table.search(wanted, ROWS, { metric });
          expect(plain(table.search(wanted, K, { metric }), K)).toEqual(plain(whole, K));
        }
      }
    });
  }

  scopedTest('a mask gives what the rows that it keeps give alone', () => {
    const [rows, queries] = DATA['ordinary rows']();
    const table = rows.to(dtype);
    for (const share of [0.002, 0.1, 0.3, 0.7, 0.999]) {
      const mask = keeping(share);
      const kept = mask.nonzero().flatten();
      for (const metric of METRICS) {
        for (const wanted of formsOf(queries)) {
          const { values, indices } = table.take(kept, 0).search(wanted, kept.size, { metric });
          const expected = plain({ values, indices: kept.take(indices, 0) }, K);
          expect(plain(table.search(wanted, K, { metric, mask }), K)).toEqual(expected);
        }
      }
    }
  });
});

describe.each([
  ['int8', -128],
  ['uint8', 255],
])('a row of %s that holds only %i', (dtype, extreme) => {
  // These are the largest sums that the integer kernels meet, and the first that they leave alone.
  for (const length of [384, 32768, 32769]) {
    scopedTest(`is found among rows of ${length}`, () => {
      const table = ht.full([1100, length], Math.trunc(extreme / 2), { dtype });
      table.slice(':', ':9').fill(0);
      table.get(1090).fill(extreme);
      const query = ht.full([length], extreme);
      for (const metric of METRICS) expect(table.search(query, 1, { metric }).indices.item()).toBe(1090);
    });
  }
});
