import * as ht from 'halftensor';

await ht.init();

// Adding two 16-bit tensors has a kernel of its own. The reference widens them, as mixed operands are.
describe.each(['float16', 'bfloat16'])('%s add and sub', (dtype) => {
  test.each([0, 1, 3, 0x3ff, 0x400, 0x1401, 0x2c00, 0x7fff, 0x8000, 0x8001, 0x8c03, 0xffff])(
    'round once for every pattern against the one %i on',
    (distance) => {
      ht.scope(() => {
        const patterns = ht.arange(3, 65536 + 6, { dtype: 'int32' });
        const [a, b] = [0, distance].map((shift) => patterns.add(shift).to('uint16').bitcast(dtype));
        for (const op of ['add', 'sub']) {
          const [got, expected] = [a[op](b), a.to('float64')[op](b).to(dtype)];
          const sameBits = got.bitcast('uint16').equal(expected.bitcast('uint16'));
          const wrong = sameBits.logicalOr(got.isNaN().logicalAnd(expected.isNaN())).logicalNot();
          expect(wrong.nonzero().slice(':5').toArray()).toEqual([]);
        }
      });
    },
  );
});

// So have the norms of 16-bit rows whose length is a multiple of 8. Equal values have a norm by definition.
describe.each([
  ['float16', [2 ** -24, 2 ** -14, 3, 8192, 65504]],
  ['bfloat16', [2 ** -133, 2 ** -90, 2 ** -60, 3, 2 ** 62, 2 ** 127]],
])('%s rows of 16 equal values', (dtype, magnitudes) => {
  test.each(magnitudes)('of %d are rescaled', (magnitude) => {
    ht.scope(() => {
      const row = ht.full([16], -magnitude, { dtype });
      expect(row.normalize().toArray()).toEqual(Array(16).fill(-0.25));
      expect(row.rmsNorm({ eps: 0 }).toArray()).toEqual(Array(16).fill(-1));
    });
  });

  test.each([Infinity, NaN])('with a %d among them give NaN there', (special) => {
    ht.scope(() => expect(ht.ones([16], { dtype }).setFloat(special, 9).rmsNorm().getFloat(9)).toBeNaN());
  });
});
