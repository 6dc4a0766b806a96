import * as ht from 'halftensor';
import { accounts, counting, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';

const { TBfloat16, TFloat16, TFloat32, TString } = ht;
const facts = (tensor) => [tensor.dtype, tensor.shape, tensor.toArray()];

const TYPES = [
  ['TFloat16', 'float16', 2, 0, 1.5],
  ['TBfloat16', 'bfloat16', 2, 0, 1.5],
  ['TFloat32', 'float32', 4, 0, 1.5],
  ['TFloat64', 'float64', 8, 0, 0.1],
  ['TInt32', 'int32', 4, 0, -(2 ** 31)],
  ['TInt64', 'int64', 8, 0n, 2n ** 63n - 1n],
  ['TUint8', 'uint8', 1, 0, 255],
  ['TUint16', 'uint16', 2, 0, 65_535],
  ['TBool', 'bool', 1, false, true],
  ['TString', 'string', -1, '', 'été'],
];

for (const [name, dtype, byteSize, zero, value] of TYPES) {
  scopedTest(`${name} has every factory`, () => {
    const Type = ht[name];
    expect([Type.name, Type.dataType, Type.byteSize]).toEqual([name, dtype, byteSize]);
    expect(facts(Type.scalarOf(value))).toEqual([dtype, [], value]);
    expect(facts(Type.vectorOf())).toEqual([dtype, [0], []]);
    expect(facts(Type.vectorOf(value, zero))).toEqual([dtype, [2], [value, zero]]);
    expect(facts(Type.tensorOf([1, 2]))).toEqual([dtype, [1, 2], [[zero, zero]]]);
    expect(facts(Type.tensorOf([2, 1], [value, zero]))).toEqual([dtype, [2, 1], [[value], [zero]]]);
    expect(facts(Type.tensorOf(Type.vectorOf(value, zero).flip()))).toEqual([dtype, [2], [zero, value]]);

    const tensor = ht.zeros([], { dtype });
    expect(TYPES.map(([other]) => other).filter((other) => tensor instanceof ht[other])).toEqual([name]);
    expect([null, { dtype }].some((other) => other instanceof Type)).toBe(false);
  });
}

scopedTest("float16 has the bits that TensorFlow Java's tests pin", () => {
  const half = TFloat16.vectorOf(
    6e-8,
    6e-9,
    -3.052e-5,
    1.1235,
    1.1236,
    256.125,
    256.375,
    -101,
    65_519,
    65_520,
  );
  expect([...half.view()]).toEqual([1, 0, 0x8200, 0x3c7e, 0x3c7f, 0x5c00, 0x5c02, 0xd650, 0x7bff, 0x7c00]);
});

scopedTest('bfloat16 rounds, and truncates as Java does only when asked', () => {
  const source = ht.fromBytes(Uint32Array.of(0x3f80c000), { dtype: 'float32' });
  expect(TBfloat16.tensorOf(source).view()[0]).toBe(0x3f81);
  expect(source.to('bfloat16', { rounding: 'truncate' }).view()[0]).toBe(0x3f80);
});

scopedTest('a source is copied and converted, and takes one allocation', () => {
  const source = counting([2, 2]);
  const snapshot = ht.JTensor.create(source.clone());
  const { totalCount } = accounts();
  const copies = [
    TFloat32.tensorOf(source.transpose()),
    TFloat16.tensorOf(snapshot),
    TFloat16.tensorOf(Int8Array.of(2, 3)),
    TFloat16.tensorOf(new ht.PartialTensorShape([4]), source),
  ];
  source.fill(9);
  expect(copies.map(facts)).toEqual([
    [
      'float32',
      [2, 2],
      [
        [0, 2],
        [1, 3],
      ],
    ],
    [
      'float16',
      [2, 2],
      [
        [0, 1],
        [2, 3],
      ],
    ],
    ['float16', [2], [2, 3]],
    ['float16', [4], [0, 1, 2, 3]],
  ]);
  expect(accounts().totalCount).toBe(totalCount + copies.length);
});

scopedTest('init receives the zeroed tensor', () => {
  let received;
  const tensor = TFloat16.tensorOf([2], (made) => (received = made.setFloat(4, 1)));
  expect(tensor).toBe(received);
  expect(tensor.toArray()).toEqual([0, 4]);
});

test('if init throws, the tensor is freed and the error passes unchanged', () => {
  const before = accounts();
  const error = new RangeError('from the user');
  let caught;
  try {
    TFloat16.tensorOf([100], () => {
      throw error;
    });
  } catch (thrown) {
    caught = thrown;
  }
  expect(caught).toBe(error);
  expect(accounts()).toEqual(before);
});

scopedTest('mistakes are refused', () => {
  const [numbers, words] = [counting([3]), TString.vectorOf('a')];
  expectRefusal('SHAPE', () => TFloat16.tensorOf([2], [1, 2, 3]), /^TFloat16\.tensorOf: /);
  expectRefusals('SHAPE', [
    () => TFloat16.tensorOf([2], new Float32Array(1)),
    () => TFloat16.tensorOf([2], numbers),
    () => TFloat16.tensorOf([2, -1]),
    () => TFloat16.tensorOf(new ht.PartialTensorShape()),
  ]);
  expectRefusals('DTYPE', [
    () => TFloat16.tensorOf(new Uint16Array(1)),
    () => TFloat16.tensorOf(words),
    () => TFloat16.scalarOf('1'),
    () => TString.vectorOf(1),
  ]);
  expectRefusals('ARGUMENT', [
    () => TFloat16.scalarOf(),
    () => TFloat16.vectorOf([1]),
    () => TFloat16.tensorOf([1.5]),
    () => TFloat16.tensorOf([1], async () => {}),
    () => ht.TUint8.scalarOf(256),
    () => new TFloat16(),
  ]);
});
