import fc from 'fast-check';
import * as ht from 'halftensor';
import { accounts, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';

const { PartialTensorShape } = ht;
const shape = (...sizes) => new PartialTensorShape(sizes);
const unknown = new PartialTensorShape();

describe('what a shape tells', () => {
  test.each([
    [undefined, -1, null, -1, '<unknown>'],
    [[], 0, [], 1, '[]'],
    [[2, 3], 2, [2, 3], 6, '[2,3]'],
    [[0, null, -1], 3, [0, -1, -1], -1, '[0,?,?]'],
  ])('%j', (sizes, rank, dimSizes, numElements, text) => {
    const made = new PartialTensorShape(sizes);
    expect([made.rank, made.dimSizes, made.numElements, `${made}`]).toEqual([
      rank,
      dimSizes,
      numElements,
      text,
    ]);
    expect([made.unknownRank, made.isFullyDefined]).toEqual([rank < 0, numElements >= 0]);
    expect(made.asTensorShape()).toEqual(numElements < 0 ? null : sizes);
    expect([...made]).toEqual(dimSizes ?? []);
  });

  test('dimSize takes no negative index, and none of a scalar', () => {
    expect([shape(2, -1).dimSize(0), shape(2, -1).dimSize(1), unknown.dimSize(9)]).toEqual([2, -1, -1]);
    expectRefusals('INDEX', [
      () => shape(2).dimSize(1),
      () => shape(2).dimSize(-1),
      () => shape().dimSize(0),
    ]);
  });

  test('it is immutable and takes no heap', () => {
    const before = accounts();
    const sizes = [2, 3];
    const made = new PartialTensorShape(sizes);
    sizes[0] = made.asTensorShape()[1] = 9;
    made.addDim(4);
    expect(() => made.dimSizes.push(1)).toThrow();
    expect(() => (made.dimSizes = [])).toThrow();
    expect([made.dimSizes, accounts()]).toEqual([[2, 3], before]);
  });
});

describe('limits', () => {
  test('254 sizes', () => {
    const longest = shape(...Array(PartialTensorShape.maxDimensions).fill(1));
    expect(longest.rank).toBe(254);
    expectRefusals('SHAPE', [
      () => longest.addDim(1),
      () => longest.insertDim(0, -1),
      () => longest.concatenate(longest),
      () => shape(...Array(1000).fill(1)),
    ]);
  });

  test('2^63 - 1 elements, wherever a 0 or an unknown stands', () => {
    // The prime factors of 2^63 - 1.
    const largest = shape(7, 7, 73, 127, 337, 92_737, 649_657);
    expect(largest.isFullyDefined).toBe(true);
    expectRefusals('SHAPE', [
      () => largest.setDim(0, 8),
      () => shape(2 ** 32, 2 ** 31),
      () => shape(0, 2 ** 40, 2 ** 40),
      () => shape(2 ** 40, -1).mergeWith([-1, 2 ** 40]),
    ]);
  });

  test('a count that a number cannot hold is refused', () => {
    expect(shape(2 ** 53 - 1).numElements).toBe(2 ** 53 - 1);
    expectRefusals('SHAPE', [() => shape(2 ** 27, 2 ** 26).numElements, () => shape(2 ** 53)]);
  });

  test('isValid answers where the constructor would throw', () => {
    const candidates = [[], [0, -1, null], [-2], [1.5], [2 ** 40, 2 ** 40], 3, ['1']];
    expect(candidates.map(PartialTensorShape.isValid)).toEqual([
      true,
      true,
      false,
      false,
      false,
      false,
      false,
    ]);
    expectRefusals('SHAPE', [() => shape(-2), () => unknown.addDim(-2), () => shape(1).setDim(0, -2)]);
    expectRefusals('ARGUMENT', [() => new PartialTensorShape(3), () => shape(1).addDim()]);
  });
});

describe('edits', () => {
  const known = shape(2, -1, 4);

  // Each row: the call, its result on [2,?,4], and on an unknown rank, where null is a refusal.
  test.each([
    ['concatenate', [5], '[2,?,4,5]', '<unknown>'],
    ['concatenate', [null], '[2,?,4,?]', '<unknown>'],
    ['concatenate', [[5, 6]], '[2,?,4,5,6]', '<unknown>'],
    ['concatenate', [unknown], '<unknown>', '<unknown>'],
    ['addDim', [0], '[2,?,4,0]', '<unknown>'],
    ['appendShape', [shape(-1)], '[2,?,4,?]', '<unknown>'],
    ['appendShape', [unknown], '<unknown>', '<unknown>'],
    ['insertDim', [0, 7], '[7,2,?,4]', null],
    ['insertDim', [3, 7], '[2,?,4,7]', null],
    ['setDim', [2, -1], '[2,?,?]', null],
    ['removeDim', [1], '[2,4]', '<unknown>'],
    ['removeDimRange', [1, -1], '[2]', '<unknown>'],
    ['removeDimRange', [0, -2], '[4]', '<unknown>'],
    ['removeDimRange', [2, 1], '[2,?,4]', '<unknown>'],
    ['removeLastDims', [0], '[2,?,4]', null],
    ['removeLastDims', [3], '[]', null],
    ['mergeWith', [[-1, 3, 4]], '[2,3,4]', '[?,3,4]'],
    ['mergeWith', [unknown], '[2,?,4]', '<unknown>'],
  ])('%s %j', (name, args, onKnown, onUnknown) => {
    expect(`${known[name](...args)}`).toBe(onKnown);
    if (onUnknown) expect(`${unknown[name](...args)}`).toBe(onUnknown);
    else expectRefusal('SHAPE', () => unknown[name](...args));
  });

  test('dimensions must exist', () => {
    expectRefusals('INDEX', [
      () => known.insertDim(4, 1),
      () => known.insertDim(-1, 1),
      () => known.setDim(3, 1),
      () => known.setDim(2 ** 60, 1),
      () => known.removeDim(3),
      () => unknown.removeDim(-1),
      () => known.removeDimRange(0, 4),
      () => known.removeDimRange(-5, 0),
      () => known.removeLastDims(4),
      () => known.removeLastDims(-1),
    ]);
  });

  test('a failed merge shows both shapes', () => {
    expectRefusal('SHAPE', () => known.mergeWith([3, 5, 4]), /^mergeWith: .*\[2,-1,4\] and \[3,5,4\]/);
    expectRefusal('SHAPE', () => known.mergeWith([2]), /ranks 3 and 1/);
  });
});

describe('laws', () => {
  const anyShape = fc
    .option(fc.array(fc.constantFrom(-1, 0, 2, -1), { maxLength: 2 }))
    .map((sizes) => new PartialTensorShape(sizes));
  const holds = (law) =>
    fc.assert(fc.property(anyShape, anyShape, anyShape, law), { seed: 254, numRuns: 1000 });

  // A partial shape means the set of concrete shapes that it admits. These are enough to tell any two apart.
  const SIZES = [0, 2, 3];
  const CONCRETE = [[], ...SIZES.flatMap((a) => [[a], ...SIZES.map((b) => [a, b])]), [2, 2, 2]];
  const admits = ({ dimSizes }, sizes) =>
    !dimSizes ||
    (dimSizes.length === sizes.length && dimSizes.every((size, d) => size < 0 || size === sizes[d]));
  const meaning = (...shapes) => CONCRETE.filter((sizes) => shapes.every((one) => admits(one, sizes)));
  const merge = (a, b) => (a && b && a.isCompatibleWith(b) ? a.mergeWith(b) : null);

  test('shapes are compatible when their meanings meet, and identical when they are equal', () => {
    holds((a, b) => {
      expect(a.isCompatibleWith(b)).toBe(meaning(a, b).length > 0);
      expect(a.isIdenticalTo(b)).toBe(JSON.stringify(meaning(a)) === JSON.stringify(meaning(b)));
    });
  });

  test('a merge means the intersection, and fails when that is empty', () => {
    holds((a, b) => {
      if (meaning(a, b).length === 0) expectRefusal('SHAPE', () => a.mergeWith(b));
      else expect(meaning(a.mergeWith(b))).toEqual(meaning(a, b));
    });
  });

  test('merging is commutative, associative and idempotent, with the unknown rank as its identity', () => {
    holds((a, b, c) => {
      expect(merge(a, b)).toEqual(merge(b, a));
      expect(merge(merge(a, b), c)).toEqual(merge(a, merge(b, c)));
      expect([a.mergeWith(a), a.mergeWith(unknown)]).toEqual([a, a]);
    });
  });

  test('concatenation is associative, and the proto form loses nothing', () => {
    holds((a, b, c) => {
      expect(a.concatenate(b).concatenate(c)).toEqual(a.concatenate(b.concatenate(c)));
      expect(PartialTensorShape.fromProto(a.asProto())).toEqual(a);
    });
  });
});

describe('the proto form', () => {
  // From TensorFlow's TensorShape(sizes).as_proto().SerializeToString().
  test.each([
    [null, '1801'],
    [[], ''],
    [[300, -1, 0], '120308ac02120b08ffffffffffffffffff011200'],
  ])('%j', (sizes, hex) => {
    const bytes = Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
    expect([...new PartialTensorShape(sizes).asProto()]).toEqual([...bytes]);
    expect(PartialTensorShape.fromProto(bytes).dimSizes).toEqual(sizes);
  });

  test('bad bytes are refused', () => {
    expectRefusal('FORMAT', () => PartialTensorShape.fromProto(Uint8Array.of(0x12, 3, 8)));
    expectRefusal('SHAPE', () => PartialTensorShape.fromProto(Uint8Array.of(0x12, 0, 0x18, 1)));
  });
});

describe('beside tensors', () => {
  scopedTest('a fully defined shape makes one', () => {
    expect(ht.zeros(shape(2, 1)).shape).toEqual([2, 1]);
    expectRefusals('SHAPE', [() => ht.zeros(shape(2, -1)), () => ht.zeros(unknown)]);
  });

  scopedTest('ensureShape returns the same handle or throws', () => {
    const tensor = ht.zeros([2, 3]);
    for (const partial of [[2, 3], [null, 3], shape(-1, -1), unknown])
      expect(tensor.ensureShape(partial)).toBe(tensor);
    expectRefusal('SHAPE', () => tensor.ensureShape([null, 4]), /\[2,3\].*\[\?,4\]/);
    expectRefusal('SHAPE', () => tensor.ensureShape([-1]));
  });
});
