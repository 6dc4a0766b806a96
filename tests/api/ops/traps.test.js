// Mistakes that users of other libraries have met. The differential test covers the whole kind of each.
import * as ht from 'halftensor';

await ht.init();

const valuesOf = (make) => ht.scope(() => make().toArray());
const half = (values) => ht.tensor(values, { dtype: 'float16' });
const INT32_MIN = -2147483648;

describe('half precision neither overflows nor stalls', () => {
  test('softmax of 4096 zeros', () => {
    expect(valuesOf(() => half(Array(4096).fill(0)).softmax())).toEqual(Array(4096).fill(2 ** -12));
  });

  test('rmsNorm of 2048 values of 300', () => {
    expect(valuesOf(() => half(Array(2048).fill(300)).rmsNorm())).toEqual(Array(2048).fill(1));
  });

  test('norm of [3000, 4000]', () => expect(valuesOf(() => half([3000, 4000]).norm())).toBe(5000));

  test.each(['float16', 'bfloat16', 'float8_e4m3fn'])('100,000 %s ones add up', (dtype) => {
    const ones = () => ht.ones([100000], { dtype });
    expect(valuesOf(() => ones().sum())).toBe(100000);
    expect(valuesOf(() => ones().mean())).toBe(1);
    expect(valuesOf(() => ones().cumsum(0).get(-1))).toBe(100000);
    expect(valuesOf(() => ones().matmul(ones(), { dtype: 'float32' }))).toBe(100000);
  });

  test('a JS number outside its range enters at compute precision', () => {
    expect(valuesOf(() => half([2 ** -10]).mul(2 ** 20))).toEqual([1024]);
    expect(valuesOf(() => half([65504, Infinity]).less(1e5))).toEqual([true, false]);
  });
});

test.each(['float32', 'float16', 'bfloat16', 'float64'])('softmax of masked %s scores', (dtype) => {
  expect(valuesOf(() => ht.tensor([-0.03, -1e9, -1e9], { dtype }).softmax())).toEqual([1, 0, 0]);
});

describe('NaN is not lost', () => {
  test('by max or maximum', () => {
    expect(valuesOf(() => ht.tensor([2, NaN, 2]).max())).toBeNaN();
    expect(valuesOf(() => ht.tensor([NaN, 1]).maximum(ht.tensor([1, NaN])))).toEqual([NaN, NaN]);
  });

  test.each(['float32', 'float16', 'bfloat16', 'float64'])('in any lane of %s', (dtype) => {
    for (let lane = 0; lane < 37; lane++) {
      ht.scope(() => {
        const x = ht.full([37], 2, { dtype }).setFloat(NaN, lane);
        const ones = ht.ones([37], { dtype });
        const reduced = [x.max(), x.min(), x.logSumExp(), x.norm(), x.softmax().get(0)];
        const mapped = [
          x.maximum(ones),
          ones.maximum(x),
          x.minimum(ones),
          ones.minimum(x),
          x.clip(0, 1),
          x.relu(),
        ];
        const results = [...reduced, ...mapped.map((result) => result.get(lane))];
        expect(results.map((result) => result.item())).toEqual(Array(results.length).fill(NaN));
        expect([x.argMax().item(), x.argMin().item()]).toEqual([lane, lane]);
      });
    }
  });
});

describe('integer division', () => {
  const int32 = (values) => ht.tensor(values, { dtype: 'int32' });

  test('floors, and does not pass through float32', () => {
    expect(valuesOf(() => int32([9, -7, 16777217]).floorDiv(int32([-2, 2, 1])))).toEqual([-5, -4, 16777217]);
  });

  test('of the lowest value by -1 wraps', () => {
    expect(valuesOf(() => int32([INT32_MIN]).floorDiv(-1))).toEqual([INT32_MIN]);
    expect(valuesOf(() => int32([INT32_MIN]).mod(-1))).toEqual([0]);
    expect(valuesOf(() => ht.tensor(BigInt64Array.of(-(2n ** 63n))).floorDiv(-1))).toEqual([-(2n ** 63n)]);
  });

  test('by zero gives 0', () => {
    expect(valuesOf(() => int32([7, 0, INT32_MIN]).mod(0))).toEqual([0, 0, 0]);
    expect(valuesOf(() => int32([7, 0, INT32_MIN]).floorDiv(0))).toEqual([0, 0, 0]);
  });
});
