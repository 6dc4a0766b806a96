import * as ht from 'halftensor';
import { accounts, counting, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';

scopedTest('arithmetic writes to `out`, returns it, and allocates nothing', () => {
  const w = counting([2, 2], 'float16');
  const before = accounts();
  expect(w.add(1, { out: w })).toBe(w);
  expect(w.mul(w, { out: w }).toArray()).toEqual([
    [1, 4],
    [9, 16],
  ]);
  expect(accounts()).toEqual(before);
  expect(w.add(1, { out: null })).not.toBe(w);
});

scopedTest('`out` may overlap an operand in any way', () => {
  const side = 131;
  const overlaps = [
    (x) => [x, x, x],
    (x) => [x.transpose(), x.transpose(), x.transpose()],
    (x) => [x, x.transpose(), x],
    (x) => [x.flip(), x, x],
    (x) => [x, x.get(0), x],
    (x) => [x.slice(':-1'), x.slice(':-1'), x.slice('1:')],
  ];
  for (const dtype of ['float32', 'bfloat16', 'int64']) {
    for (const overlap of overlaps) {
      const [a, b, out] = overlap(counting([side, side], dtype));
      const apart = a.add(b);
      expect([dtype, `${overlap}`, a.add(b, { out }).equals(apart)]).toEqual([dtype, `${overlap}`, true]);
    }
  }
});

scopedTest('an `out` that cannot take the result is refused, and left as it was', () => {
  const x = counting([2, 3]);
  const [row, integers, repeated] = [counting([3]), counting([2, 3], 'int32'), x.get(0).broadcastTo([2, 3])];
  expectRefusals('SHAPE', [() => x.add(1, { out: row }), () => row.add(1, { out: x })]);
  expectRefusals('DTYPE', [() => x.add(1, { out: integers }), () => integers.div(2, { out: integers })]);
  expectRefusals('ARGUMENT', [
    () => x.add(1, { out: repeated }),
    () => x.add(1, { out: [] }),
    () => x.add(1, x),
  ]);
  expectRefusal('ARGUMENT', () => x.add(1, { alpha: 2 }), /unknown option "alpha"/);
  expect([x, integers].map((tensor) => [...tensor].join())).toEqual(Array(2).fill('0,1,2,3,4,5'));
  expect(ht.zeros([0]).add(1, { out: ht.zeros([0]) }).shape).toEqual([0]);
});
