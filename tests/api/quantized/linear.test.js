import * as ht from 'halftensor';
import { LAYOUTS } from '../ops/support/operands.js';
import { expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';
import { FORMATS, linearFailure, randomBlocks } from './support.js';

const INTEGER_FORMATS = ['q8_0', 'q4_0', 'q5_0', 'q4_k', 'q5_k', 'q6_k'];

function expectLinear(x, weight, bias, options) {
  const result = x.linear(weight, bias);
  expect(result.shape).toEqual([...x.shape.slice(0, -1), weight.shape[0]]);
  const failure = linearFailure(x, weight, bias, result, options);
  expect(failure && { x: x.shape, weight: weight.shape, ...failure }).toBeUndefined();
  return result;
}

/** Whole numbers, with the top level among each sixteen, times a power of two for each 32: rounding keeps them. */
function onTheSteps(format, rows, depth, seed) {
  const top = format === 'q8_0' ? 2047 : 127;
  const whole = ht
    .rand([rows, depth / 16, 15], { seed })
    .mul(2 * top)
    .sub(top)
    .round();
  const scales = ht.full([1], 2).pow(
    ht
      .randn([rows, depth / 32, 1], { seed })
      .mul(2)
      .round(),
  );
  return whole
    .pad(
      [
        [0, 0],
        [0, 0],
        [0, 1],
      ],
      -top,
    )
    .reshape([rows, -1, 32])
    .mul(scales)
    .reshape([rows, depth]);
}

describe.each(Object.keys(FORMATS))('linear with %s weights', (format) => {
  const { values } = FORMATS[format];

  scopedTest('sums the right terms, for any count of rows and columns', () => {
    const sizes = [
      [1, 1],
      [1, 4],
      [1, 75],
      [2, 3],
      [3, 8],
      [4, 13],
      [5, 70],
      [7, 9],
      [12, 133],
      [33, 6],
      [2, 16],
      [6, 24],
      [11, 1200],
    ];
    sizes.forEach(([rows, columns], seed) => {
      const depth = values * [1, 3, 1280 / values][seed % 3];
      const bias = seed % 2 ? ht.randn([columns], { seed }) : undefined;
      const weight = randomBlocks(format, [columns, depth], seed);
      expectLinear(onTheSteps(format, rows, depth, seed), weight, bias, { isExact: true });
    });
  });

  scopedTest('does not overflow at the extreme codes', () => {
    for (const fill of [0x00, 0x7f, 0x80, 0xff]) {
      const weight = randomBlocks(format, [8, 256], 1, fill);
      for (const rows of [1, 4]) {
        for (const value of [1, -1])
          expectLinear(ht.full([rows, 256], value), weight, null, { isExact: true });
      }
    }
  });

  scopedTest('keeps the bound for ordinary values, in every dtype and layout', () => {
    const weight = randomBlocks(format, [21, 512], 3);
    const source = ht.randn([2, 3, 512], { seed: 4 }).pow(3);
    for (const dtype of ['float32', 'float16', 'bfloat16', 'float64', 'int8']) {
      const [x, bias] = [source.to(dtype), ht.randn([21], { seed: 5 }).to(dtype)];
      const result = expectLinear(x, weight, bias);
      expect(result.dtype).toBe(dtype === 'int8' ? 'float32' : dtype);
      for (const arrange of Object.values(LAYOUTS)) {
        expect(arrange(x).linear(weight, arrange(bias)).equals(result)).toBe(true);
        expectLinear(arrange(x.get(0)), weight, bias);
      }
      expectLinear(x.get(1, 1), weight, bias);
    }
  });

  scopedTest('takes huge, tiny, zero and non-finite rows beside ordinary ones', () => {
    const weight = randomBlocks(format, [9, 256], 6);
    const factors = [1, 1e30, 1, 0, 1e-30, 1e-41, 1, 1, 1, 1e17, 1e-14];
    const x = ht.randn([factors.length, 256], { seed: 7 }).mul(ht.tensor(factors).reshape([-1, 1]));
    x.setFloat(NaN, 6, 100);
    x.setFloat(-Infinity, 7, 3);
    x.slice(8, ':32').fill(1e-44);
    expectLinear(x, weight);
    for (let row = 0; row < factors.length; row++) expectLinear(x.get(row), weight);
  });

  scopedTest('gives the bias when there is nothing to sum', () => {
    const bias = ht.tensor([1, 2]);
    expect(
      ht
        .zeros([1, 0])
        .linear(randomBlocks(format, [2, 0], 0), bias)
        .toArray(),
    ).toEqual([[1, 2]]);
    expect(ht.zeros([0, 256]).linear(randomBlocks(format, [2, 256], 0), bias).shape).toEqual([0, 2]);
    expect(ht.zeros([3, 256]).linear(randomBlocks(format, [0, 256], 0)).shape).toEqual([3, 0]);
  });
});

describe.each(INTEGER_FORMATS)('linear with %s weights', (format) => {
  scopedTest('gives a row the same bits alone and in any batch', () => {
    const [weight, bias] = [randomBlocks(format, [78, 2304], 8), ht.randn([78], { seed: 9 })];
    const x = ht.randn([150, 2304], { seed: 10 });
    const whole = x.linear(weight, bias);
    for (const rows of ['0:1', '149:', '3:5', '7:10', '20:33'])
      expect([rows, x.slice(rows).linear(weight, bias).equals(whole.slice(rows))]).toEqual([rows, true]);
  });

  scopedTest('sums very long rows', () => {
    const weight = randomBlocks(format, [6, 70_400], 11);
    for (const rows of [1, 5])
      expectLinear(onTheSteps(format, rows, 70_400, 12), weight, null, { isExact: true });
  });

  scopedTest('passes on a scale that is not finite, to its own column alone', () => {
    const bytes = randomBlocks(format, [8, 256], 13).toBytes();
    bytes[(5 * bytes.length) / 8 + FORMATS[format].halves[0] + 1] = 0x7e;
    const weight = ht.QuantizedTensor.fromBytes(bytes, { shape: [8, 256], format });
    for (const rows of [1, 3]) expectLinear(ht.randn([rows, 256], { seed: 14 }), weight);
  });
});

scopedTest('linear refuses operands that do not fit', () => {
  const [weight, deep] = [randomBlocks('q4_0', [3, 64], 0), randomBlocks('q4_0', [1, 3, 64], 0)];
  const [x, short, scalar, text] = [
    ht.ones([64]),
    ht.ones([32]),
    ht.tensor(1),
    ht.zeros([64], { dtype: 'string' }),
  ];
  expectRefusal('SHAPE', () => short.linear(weight), 'got [32] and [3,64]');
  expectRefusals('SHAPE', [() => x.linear(deep), () => scalar.linear(weight), () => x.linear(weight, x)]);
  expectRefusal('DTYPE', () => text.linear(weight));
  expectRefusal('ARGUMENT', () => x.linear(weight, weight));
});
