import * as ht from 'halftensor';
import { counting, expectRefusal, expectRefusals, scopedTest } from './support.js';

const flat = (tensor) => [...tensor.toTypedArray()];

scopedTest('every write returns the handle that it was called on', () => {
  const tensor = ht.zeros([2]);
  const results = [
    tensor.fill(1),
    tensor.copyFrom([1, 2]),
    tensor.copyTo(new Float32Array(2)),
    tensor.set(3, 0),
    tensor.setFloat(1, 0),
    tensor.setObject(true, -1),
  ];
  for (const result of results) expect(result).toBe(tensor);
});

scopedTest('copyFrom converts and broadcasts into a strided view, and leaves the rest', () => {
  const matrix = ht.zeros([2, 4], { dtype: 'int8' });
  matrix.slice(':', '::-2').copyFrom(ht.tensor([1.9, -300]));
  expect(flat(matrix)).toEqual([0, -128, 0, 1, 0, -128, 0, 1]);
  matrix.transpose().copyFrom(Int32Array.of(1, 2, 3, 4, 5, 6, 7, 8));
  expect(flat(matrix)).toEqual([1, 3, 5, 7, 2, 4, 6, 8]);
});

scopedTest('overlapping copies read the source as it was', () => {
  const vector = counting([5]);
  vector.slice('1:').copyFrom(vector.slice(':-1'));
  expect(flat(vector)).toEqual([0, 0, 1, 2, 3]);
  vector.flip().copyFrom(vector.view());
  expect(flat(vector)).toEqual([3, 2, 1, 0, 0]);
  vector.flip().copyTo(vector.view());
  expect(flat(vector)).toEqual([0, 0, 1, 2, 3]);
  const square = counting([2, 2]);
  expect(flat(square.copyFrom(square.transpose()))).toEqual([0, 2, 1, 3]);
});

scopedTest('copyTo fills the front of a typed array, or a tensor', () => {
  const source = counting([2, 2], 'float16').transpose();
  const array = new Int32Array(5).fill(9);
  source.copyTo(array);
  expect([...array]).toEqual([0, 2, 1, 3, 9]);
  const target = ht.zeros([2, 2]);
  source.copyTo(target);
  expect(flat(target)).toEqual([0, 2, 1, 3]);
  expectRefusal('SHAPE', () => source.copyTo(new Float32Array(3)));
  expectRefusal('DTYPE', () => source.copyTo(new Uint16Array(4)), /toBytes/);
});

scopedTest('set writes at coordinates', () => {
  expect(flat(ht.zeros([2, 2]).set([1, 2], -1).set(5, 0, 1))).toEqual([0, 5, 1, 2]);
});

scopedTest('a number is rounded once', () => {
  const half = ht.zeros([2], { dtype: 'float16' });
  const aboveTie = 1 + 2 ** -11 + 2 ** -30;
  half.setFloat(aboveTie, 0).slice('1:').fill(aboveTie);
  expect([...half.view()]).toEqual([0x3c01, 0x3c01]);
});

scopedTest('a refused write changes nothing', () => {
  const bytes = counting([2, 2], 'uint8');
  const one = ht.ones([1]);
  expectRefusals('SHAPE', [
    () => bytes.copyFrom([7, 7, 7]),
    () =>
      bytes.set(
        [
          [7, 7],
          [7, 7],
        ],
        0,
      ),
    () => bytes.slice('2:').copyFrom(one),
  ]);
  expectRefusals('ARGUMENT', [
    () => bytes.copyFrom([7, 256]),
    () => bytes.fill(-1),
    () => bytes.setFloat('7', 0, 0),
    () => bytes.setObject(2n ** 70n, 0, 0),
  ]);
  expectRefusals('INDEX', [() => bytes.setFloat(7, 0), () => bytes.set(7, 2)]);
  expect(flat(bytes)).toEqual([0, 1, 2, 3]);
});

describe('put', () => {
  test('takes typed arrays, and gives the handle that it was called on', () => {
    ht.scope(() => {
      const x = ht.zeros([4]);
      expect(x.put(Uint16Array.of(3, 1, 3), Float64Array.of(5, 6, 7))).toBe(x);
      expect(x.toArray()).toEqual([0, 6, 0, 7]);
    });
  });

  test('reads indices and values that overlap the target before it writes', () => {
    ht.scope(() => {
      const x = ht.tensor([1, 2, 3, 0], { dtype: 'int32' });
      expect(x.put(x, x.flip()).toArray()).toEqual([1, 0, 3, 2]);
    });
  });

  test('refuses a broadcast view', () => {
    ht.scope(() => expect(() => ht.zeros([1]).broadcastTo([3]).put([0], 1)).toThrow('read-only'));
  });
});
