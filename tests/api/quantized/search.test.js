import * as ht from 'halftensor';
import { expectRefusal, scopedTest } from '../tensor/support.js';
import { FORMATS, randomBlocks } from './support.js';

const plain = ({ values, indices }) => [values.toArray(), indices.toArray()];

describe.each(Object.keys(FORMATS))('search of %s', (format) => {
  scopedTest('gives just what a search of the decoded values gives', () => {
    const table = randomBlocks(format, [1303, 256], 1);
    const decoded = table.dequantize();
    const batch = ht.randn([9, 256], { seed: 2 });
    const masks = [undefined, ...[0.02, 0.8].map((share) => ht.rand([1303], { seed: 3 }).less(share))];
    for (const queries of [batch, batch.get(0), batch.get(1).to('float64')]) {
      for (const metric of ['dot', 'cosine', 'l2']) {
        for (const options of masks.map((mask) => ({ metric, mask })))
          expect(plain(table.search(queries, 5, options))).toEqual(
            plain(decoded.search(queries, 5, options)),
          );
      }
    }
  });
});

scopedTest('search takes rows longer than it decodes at once, and tables with nothing in them', () => {
  for (const shape of [
    [5, 32 * 1100],
    [0, 32],
    [3, 0],
  ]) {
    const table = randomBlocks('q4_0', shape, 1);
    const query = ht.randn([shape[1]], { seed: 2 });
    expect(plain(table.search(query, 4))).toEqual(plain(table.dequantize().search(query, 4)));
  }
});

scopedTest('search refuses what a tensor refuses, and the Hamming metric', () => {
  const table = randomBlocks('q8_0', [4, 32], 1);
  const [query, bits, short] = [
    ht.zeros([32]),
    ht.zeros([32], { dtype: 'uint8' }),
    ht.zeros([3], { dtype: 'bool' }),
  ];
  const deep = randomBlocks('q8_0', [2, 2, 32], 1);
  expectRefusal('SHAPE', () => table.search(short, 1));
  expectRefusal('SHAPE', () => deep.search(query, 1));
  expectRefusal('SHAPE', () => table.search(query, 1, { mask: short }));
  expectRefusal('ARGUMENT', () => table.search(query, -1));
  expectRefusal('ARGUMENT', () => table.search(query, 1, { metrik: 'l2' }));
  expectRefusal('DTYPE', () => table.search(bits, 1, { metric: 'hamming' }));
  table.dispose();
  expectRefusal('DISPOSED', () => table.search(query, 1));
});

describe.each(['q8_0', 'q4_0', 'q4_k', 'q6_k'])('search of %s', (format) => {
  function expectAsDecoded(values, queries) {
    const table = values.quantize(format);
    const decoded = table.dequantize();
    for (const metric of ['dot', 'cosine', 'l2'])
      expect(plain(table.search(queries, 3, { metric }))).toEqual(
        plain(decoded.search(queries, 3, { metric })),
      );
  }
  const noise = (shape, seed) => ht.randn(shape, { seed });

  scopedTest('finds the best among rows that rounded queries cannot tell apart', () => {
    // Beside a large value in each block, the rest of the query rounds to 0, and only the rest meets the rows.
    const isLarge = ht.arange(256).mod(16).equal(0);
    const query = ht.where(
      isLarge,
      ht.full([1], 1),
      noise([256], 1)
        .sign()
        .mul(format === 'q8_0' ? 2.4e-4 : 3.9e-3),
    );
    const rows = noise([900, 256], 2).mul(isLarge.logicalNot());
    expectAsDecoded(rows, query);
    expectAsDecoded(ht.concat([rows, query.sign().mul(isLarge.logicalNot()).reshape([1, -1])], 0), query);
    expectAsDecoded(noise([900, 256], 3).mul(0.01).add(query), query);
  });

  scopedTest('takes zero and constant rows, extreme queries, and more queries than one batch', () => {
    const rows = noise([700, 256], 4);
    rows.slice('::3').fill(0);
    rows.slice('1::7', ':64').fill(-2);
    const queries = noise([6, 256], 5).mul(ht.tensor([[1], [0], [1e25], [1e-25], [1], [1]]));
    queries.setFloat(NaN, 4, 9);
    expectAsDecoded(rows, queries);
    expectAsDecoded(rows, noise([263, 256], 6));
  });
});
