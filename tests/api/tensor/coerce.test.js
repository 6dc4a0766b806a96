import * as ht from 'halftensor';
import { counting, expectRefusal, expectRefusals, scopedTest } from './support.js';

scopedTest('a tensor of one element is its value in comparisons and arithmetic', () => {
  const five = ht.tensor([5]).sum();
  expect([five > 1, five < 1, five + 1, five * 2, Math.max(five, 3), Number(ht.tensor([[7]]))]).toEqual([
    true,
    false,
    6,
    10,
    5,
    7,
  ]);
  expect(ht.tensor([2n ** 60n]) + 1n).toBe(2n ** 60n + 1n);
  expect(five.valueOf()).toBe(5);
});

scopedTest('any other tensor refuses to be a number', () => {
  const [pair, none] = [counting([2]), counting([0])];
  expectRefusals('SHAPE', [() => pair > 1, () => pair * 2, () => Number(pair), () => +none]);
});

scopedTest('as text, a tensor prints itself', () => {
  for (const x of [counting([]), counting([2, 2])]) {
    expect([`${x}`, String(x), [x].join()]).toEqual(Array(3).fill(x.toString()));
  }
  expect('x is ' + counting([2])).toBe(`x is ${counting([2])}`);
});

scopedTest('typed arrays and spreading take the values, flat and row-major', () => {
  const x = counting([2, 3], 'float16').transpose();
  expect(new Float32Array(x)).toEqual(Float32Array.of(0, 3, 1, 4, 2, 5));
  expect(Array.from(ht.tensor(7))).toEqual([7]);
  expect([...ht.tensor([1n, 2n]), ...ht.tensor([true]), ...ht.tensor(['a'])]).toEqual([1n, 2n, true, 'a']);
});

scopedTest('JSON holds the values, or is refused where it would change one', () => {
  const values = { x: counting([2, 2]), n: ht.tensor(3n), yes: ht.tensor([true]), text: ht.tensor('é') };
  expect(JSON.stringify(values)).toBe('{"x":[[0,1],[2,3]],"n":3,"yes":[true],"text":"é"}');
  for (const value of [NaN, -Infinity, 2n ** 53n + 1n]) {
    const x = ht.tensor([value]);
    expectRefusal('DTYPE', () => JSON.stringify(x), /JTensor/);
  }
});

scopedTest('a disposed tensor is none of these', () => {
  const x = counting([1]);
  x.dispose();
  expectRefusals('DISPOSED', [() => x > 0, () => [...x], () => JSON.stringify(x)]);
});

scopedTest('a 64-bit integer is never rounded unasked', () => {
  const large = ht.tensor([2n ** 60n, 2n ** 60n + 1n]);
  expect(large.getFloat(0)).toBe(2 ** 60);
  expectRefusal('DTYPE', () => large.getFloat(1), /getObject/);
  expect(ht.tensor([2n ** 60n, 0.5]).toArray()).toEqual([2 ** 60, 0.5]);
  expectRefusal('DTYPE', () => ht.tensor([2n ** 60n + 1n, 2]), /dtype/);
  expectRefusal('DTYPE', () => ht.tensor([BigInt64Array.of(1n), BigUint64Array.of(2n ** 64n - 1n)]));
  expect(ht.tensor([2n ** 60n + 1n, 2], { dtype: 'int64' }).toArray()).toEqual([2n ** 60n + 1n, 2n]);
});
