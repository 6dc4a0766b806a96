import * as ht from 'halftensor';
import { expectRefusal, expectRefusals } from '../tensor/support.js';

await ht.init();

const operand = (shape, dtype = 'float32') => ht.ones(shape, { dtype });

describe('a mistake names the operation and the shapes, and writes nothing', () => {
  const binary = ['add', 'sub', 'mul', 'div', 'floorDiv', 'mod', 'pow', 'maximum', 'less', 'logicalAnd'];
  const alongAxis = [
    'sum',
    'mean',
    'max',
    'variance',
    'argMax',
    'cumsum',
    'normalize',
    'sort',
    'softmax',
    'flip',
  ];
  const method =
    (name) =>
    (first, ...others) =>
      first[name](...others);
  const heads = (count, length, size) => [[1, count, length, size]];

  // The name, the code, each operand's shape and dtype, and the call unless it is the plain method.
  const mistakes = [
    ...binary.map((name) => [name, 'SHAPE', [[[2, 3]], [[4, 5]]]]),
    ...alongAxis.map((name) => [name, 'INDEX', [[[2, 3]]], (x) => x[name](2)]),
    [
      'add',
      'DTYPE',
      [
        [[2, 3], 'uint64'],
        [[3], 'int8'],
      ],
    ],
    [
      'concat',
      'DTYPE',
      [
        [[2, 3], 'uint64'],
        [[1, 3], 'int8'],
      ],
      (...parts) => ht.concat(parts),
    ],
    ['slice', 'INDEX', [[[2, 3]]], (x) => x.slice('...', '...')],
    ['bitcast', 'DTYPE', [[[2, 3]]], (x) => x.bitcast('string')],
    ['neg', 'DTYPE', [[[2, 3], 'bool']]],
    ['max', 'SHAPE', [[[2, 0]]], (x) => x.max(1)],
    ['matmul', 'SHAPE', [[[2, 3]], [[4, 5]]]],
    ['matmul', 'SHAPE', [[[2, 4, 3]], [[5, 3, 4]]]],
    ['matmul', 'SHAPE', [[[]], [[4, 5]]]],
    ['linear', 'SHAPE', [[[2, 3]], [[4, 5]]]],
    ['linear', 'SHAPE', [[[2, 3]], [[4, 3]], [[5]]]],
    ['search', 'SHAPE', [[[9, 3]], [[4]]], (rows, query) => rows.search(query, 2)],
    [
      'search',
      'SHAPE',
      [[[9, 3]], [[3]], [[8], 'bool']],
      (rows, query, mask) => rows.search(query, 2, { mask }),
    ],
    ['search', 'DTYPE', [[[9, 3]], [[3]], [[9]]], (rows, query, mask) => rows.search(query, 2, { mask })],
    ['layerNorm', 'SHAPE', [[[2, 3]], [[4]]]],
    ['rmsNorm', 'SHAPE', [[[2, 3]], [[4]]]],
    ['rope', 'SHAPE', [[[2, 3]]]],
    ['rope', 'SHAPE', [[[2, 4]], [[3], 'int32']], (x, positions) => x.rope({ positions })],
    ['rope', 'SHAPE', [[[2, 4]], [[5, 2], 'int32']], (x, positions) => x.rope({ positions })],
    ['rope', 'DTYPE', [[[2]]], (positions) => ht.scope(() => operand([2, 4]).rope({ positions }))],
    ['rope', 'SHAPE', [[[3, 4]], [[4]]], (x, frequencies) => x.rope({ frequencies })],
    [
      'rope',
      'DTYPE',
      [[[2], 'int8']],
      (frequencies) => ht.scope(() => operand([2, 4]).rope({ frequencies })),
    ],
    ...[-2, 3, 6].map((dimensions) => ['rope', 'ARGUMENT', [[[2, 4]]], (x) => x.rope({ dimensions })]),
    ['sample', 'SHAPE', [[[2, 0]]]],
    ['sample', 'SHAPE', [[[]]]],
    ['put', 'INDEX', [[[2, 3]]], (x) => x.put([0, 2], 7)],
    ['put', 'INDEX', [[[2, 3]]], (x) => x.put([0], 7, { axis: 2 })],
    ['put', 'DTYPE', [[[2, 3]], [[4]]], (x, indices) => x.put(indices, 7)],
    ['put', 'SHAPE', [[[2, 3]], [[4]]], (x, values) => x.put([1, 0], values)],
    ['attention', 'SHAPE', [heads(2, 3, 4), heads(2, 5, 6), heads(2, 5, 4)], ht.attention],
    ['attention', 'SHAPE', [heads(3, 3, 4), heads(2, 5, 4), heads(2, 5, 4)], ht.attention],
    ['attention', 'SHAPE', [heads(2, 3, 4), heads(2, 5, 4), heads(2, 6, 4)], ht.attention],
    ['attention', 'SHAPE', [heads(2, 3, 4), [[3, 7], 'bool']], (x, mask) => ht.attention(x, x, x, { mask })],
    ['attention', 'DTYPE', [heads(2, 3, 4), [[3, 3]]], (x, mask) => ht.attention(x, x, x, { mask })],
    ['attention', 'DTYPE', [heads(2, 3, 4), [[3, 3], 'bool']], (x, bias) => ht.attention(x, x, x, { bias })],
    ['concat', 'SHAPE', [[[2, 3]], [[4, 5]]], (...parts) => ht.concat(parts, 0)],
    ['stack', 'SHAPE', [[[2, 3]], [[2, 4]]], (...parts) => ht.stack(parts, 0)],
    ['where', 'SHAPE', [[[2, 3], 'bool'], [[3]], [[4]]], ht.where],
    ['take', 'DTYPE', [[[2, 3]], [[4]]], (x, indices) => x.take(indices, 0)],
    ['take', 'INDEX', [[[1, 3]], [[4], 'int32']], (x, indices) => x.take(indices, 0)],
    ['takeAlongAxis', 'SHAPE', [[[2, 3]], [[4, 5], 'int32']], (x, indices) => x.takeAlongAxis(indices, 0)],
    ['topK', 'ARGUMENT', [[[2, 3]]], (x) => x.topK(4)],
    ['reshape', 'SHAPE', [[[2, 3]]], (x) => x.reshape([4, -1])],
    ['broadcastTo', 'SHAPE', [[[2, 3]]], (x) => x.broadcastTo([4, 3])],
    ['squeeze', 'SHAPE', [[[2, 3]]], (x) => x.squeeze(0)],
    ['split', 'SHAPE', [[[2, 3]]], (x) => x.split(2, 1)],
    ['narrow', 'INDEX', [[[2, 3]]], (x) => x.narrow(1, 2, 2)],
    ['narrow', 'INDEX', [[[2, 3]]], (x) => x.narrow(1, -4, 1)],
    ['narrow', 'INDEX', [[[2, 3]]], (x) => x.narrow(1, 1, -1)],
    ['get', 'INDEX', [[[2, 3]]], (x) => x.get(2)],
    ['item', 'SHAPE', [[[2, 3]]]],
    ['setFloat', 'INDEX', [[[2, 3]]], (x) => x.setFloat(7, 0, 3)],
    ['copyFrom', 'SHAPE', [[[2, 3]], [[4, 3]]]],
    ['copyFrom', 'SHAPE', [[[0, 3]], [[3]]]],
    ['copyTo', 'SHAPE', [[[2, 3]], [[2, 4]]]],
    ['set', 'SHAPE', [[[2, 3]], [[4]]], (x, source) => x.set(source, 1)],
  ];

  for (const [name, code, specs, call = method(name)] of mistakes) {
    const shapes = specs.map(([shape]) => `[${shape}]`);
    test(`${name} of ${shapes.join(' and ')} is ${code}`, () => {
      ht.scope(() => {
        const operands = specs.map(([shape, dtype], i) => operand(shape, dtype).fill(i + 1));
        const contents = () => operands.map((tensor) => tensor.toArray());
        const before = contents();
        for (const message of [new RegExp(`^${name}: `), ...shapes])
          expectRefusal(code, () => call(...operands), message);
        expect(contents()).toEqual(before);
      });
    });
  }
});

describe('bad input', () => {
  test.each([
    ['a ragged array', 'SHAPE', () => ht.tensor([[1, 2], [3]])],
    [
      'an array that is ragged in depth',
      'SHAPE',
      () =>
        ht.tensor([
          [1, 2],
          [3, [4]],
        ]),
    ],
    ['a number where a row belongs', 'SHAPE', () => ht.tensor([[1], 2])],
    ['too few values', 'SHAPE', () => ht.tensor([1, 2, 3], { shape: [2, 2] })],
    ['too many values', 'SHAPE', () => ht.tensor(new Float32Array(5), { shape: [2, 2] })],
    [
      'bytes that do not fit',
      'SHAPE',
      () => ht.fromBytes(new Uint8Array(7), { shape: [4], dtype: 'float16' }),
    ],
    ['a negative size', 'SHAPE', () => ht.zeros([2, -3])],
    ['a fractional size', 'ARGUMENT', () => ht.zeros([2.5])],
    ['a size that is NaN', 'ARGUMENT', () => ht.zeros([NaN])],
    ['a size that wraps to the count', 'SHAPE', () => ht.tensor([1, 2], { shape: [2 ** 32 + 2] })],
    ['a size that wraps to 0', 'OUT_OF_MEMORY', () => ht.zeros([2 ** 32])],
    ['sizes whose product wraps to 0', 'OUT_OF_MEMORY', () => ht.zeros([65536, 65536])],
    ['a count whose bytes wrap to 0', 'OUT_OF_MEMORY', () => ht.zeros([2 ** 30])],
    ['sizes whose product wraps 64 bits', 'SHAPE', () => ht.zeros([2 ** 32, 2 ** 32])],
    ['33 axes', 'SHAPE', () => ht.zeros(Array(33).fill(1))],
    ['text among numbers', 'DTYPE', () => ht.tensor([1, '2'])],
    ['an unknown dtype', 'DTYPE', () => ht.zeros([1], { dtype: 'half' })],
    ['an unknown option', 'ARGUMENT', () => ht.zeros([1], { type: 'float16' })],
    ['an integer that does not fit', 'ARGUMENT', () => ht.tensor([1, 256], { dtype: 'uint8' })],
    ['a fill that does not fit', 'ARGUMENT', () => ht.full([2], -1, { dtype: 'uint32' })],
    ['a step of 0', 'ARGUMENT', () => ht.arange(0, 5, 0)],
  ])('%s is %s', (_, code, call) => expectRefusal(code, call));

  test.each([
    ['a coordinate that wraps to 0', 'INDEX', (x) => x.get(2 ** 32)],
    ['an axis that wraps to 0', 'INDEX', (x) => x.sum(2 ** 32)],
    ['a fractional axis', 'ARGUMENT', (x) => x.sum(0.5)],
    ['a fractional coordinate', 'ARGUMENT', (x) => x.getFloat(0, 1.5)],
    ['a new shape that wraps to the count', 'SHAPE', (x) => x.reshape([2 ** 32 + 6])],
    ['a k that wraps to 1', 'ARGUMENT', (x) => x.topK(2 ** 32 + 1)],
    ['an offset beside positions', 'ARGUMENT', (x) => x.rope({ offset: 0, positions: x })],
    ['a base beside frequencies', 'ARGUMENT', (x) => x.rope({ base: 10, frequencies: x })],
    ['a negative temperature', 'ARGUMENT', (x) => x.sample({ temperature: -1 })],
    ['a negative topK', 'ARGUMENT', (x) => x.sample({ topK: -1 })],
    ['a topP above 1', 'ARGUMENT', (x) => x.sample({ topP: 90 })],
    ['a minP that is NaN', 'ARGUMENT', (x) => x.sample({ minP: NaN })],
    ['a fractional seed', 'ARGUMENT', (x) => x.sample({ seed: 0.5 })],
    ['an unknown metric', 'ARGUMENT', (x) => x.search(x, 1, { metric: 'manhattan' })],
    ['an unknown rounding', 'ARGUMENT', (x) => x.to('bfloat16', { rounding: 'up' })],
  ])('%s is %s', (_, code, call) => {
    ht.scope(() => {
      const x = operand([2, 3]);
      expectRefusal(code, () => call(x));
    });
  });

  test.each(['float16', 'bfloat16'])('a Uint16Array as %s is ambiguous', (dtype) => {
    expectRefusal('DTYPE', () => ht.tensor(new Uint16Array(2), { dtype }), /fromBytes/);
  });

  test('a disposed tensor is DISPOSED in any position', () => {
    ht.scope(() => {
      const [live, gone] = [operand([2, 2]), operand([2, 2])];
      gone.dispose();
      const calls = [
        () => gone.toArray(),
        () => gone.view(),
        () => gone.to('float16'),
        () => live.add(gone),
        () => live.linear(gone),
        () => live.search(gone, 1),
        () => live.copyFrom(gone),
        () => ht.concat([live, gone], 0),
      ];
      expectRefusals('DISPOSED', calls);
    });
  });
});
