import * as ht from 'halftensor';
import { accounts, counting, expectRefusal, expectRefusals, scopedTest } from './support.js';

const flat = (tensor) => [...tensor.toTypedArray()];

describe('slice', () => {
  // Python's answers for list(range(6))[slice].
  for (const [slice, expected] of Object.entries({
    '1:-1': [1, 2, 3, 4],
    '::-1': [5, 4, 3, 2, 1, 0],
    '4:0:-3': [4, 1],
    ':2:-1': [5, 4, 3],
    '-99:99:4': [0, 4],
    '99::-4': [5, 1],
    '-99::-1': [],
    '4:2': [],
    '1::99999999999999999999': [1],
  })) {
    scopedTest(slice, () => expect(counting([6]).slice(slice).toArray()).toEqual(expected));
  }

  scopedTest('mixes positions, an ellipsis and new axes', () => {
    const view = counting([2, 3, 4]).slice(-1, null, '...', '::-3');
    expect([view.shape, flat(view)]).toEqual([
      [1, 3, 2],
      [15, 12, 19, 16, 23, 20],
    ]);
  });

  scopedTest('refuses what NumPy refuses', () => {
    const vector = counting([3]);
    expectRefusals('INDEX', [
      () => vector.slice(3),
      () => vector.slice(0, 0),
      () => vector.slice('...', '...'),
    ]);
    expectRefusals('ARGUMENT', [
      () => vector.slice('::0'),
      () => vector.slice('1:2:3:4'),
      () => vector.slice(0.5),
    ]);
  });
});

describe('the other views', () => {
  scopedTest('take no memory, and write to their parent', () => {
    const parent = ht.zeros([2, 3]);
    const before = accounts();
    const views = [
      parent.get(0),
      parent.reshape([3, -1]),
      parent.flatten(),
      parent.transpose(),
      parent.swapAxes(0, -1),
      parent.expandDims(1).squeeze(),
      parent.flip().flip(),
      parent.split([1, 2], 1)[0],
      parent.contiguous(),
      parent.bitcast('int32').bitcast('float32'),
    ];
    expect(accounts()).toEqual(before);
    views.forEach((view, i) => {
      view.setFloat(i + 1, ...view.shape.map(() => 0));
      expect(parent.getFloat(0, 0)).toBe(i + 1);
    });
  });

  scopedTest('reshape copies a view that no strides can express', () => {
    const parent = counting([2, 3]);
    const reshaped = parent.transpose().reshape([2, 3]);
    parent.fill(9);
    expect(flat(reshaped)).toEqual([0, 3, 1, 4, 2, 5]);
    expectRefusals('SHAPE', [() => parent.reshape([4, -1]), () => parent.reshape([-1, -1])]);
  });

  scopedTest('a broadcast is read-only, and so are its views', () => {
    const wide = counting([2, 1]).broadcastTo([2, 3]);
    expect([wide.strides, flat(wide)]).toEqual([
      [1, 0],
      [0, 0, 0, 1, 1, 1],
    ]);
    expectRefusals('ARGUMENT', [
      () => wide.fill(0),
      () => wide.get(0).setFloat(1, 0),
      () => wide.copyFrom(0),
    ]);
    expect(flat(wide.clone().fill(4))).toEqual(Array(6).fill(4));
  });

  scopedTest('split needs parts that add up', () => {
    const matrix = counting([2, 4]);
    expect(matrix.split(2, -1).map(flat)).toEqual([
      [0, 1, 4, 5],
      [2, 3, 6, 7],
    ]);
    expect(matrix.split([0, 2]).map(({ shape }) => shape)).toEqual([
      [0, 4],
      [2, 4],
    ]);
    expectRefusals('SHAPE', [() => matrix.split(3, 1), () => matrix.split([3, -1]), () => matrix.squeeze(0)]);
  });

  scopedTest('empty axes pass through them all', () => {
    const empty = ht.zeros([2, 0, 3]);
    expect(empty.flip().transpose([2, 0, 1]).slice('::-2').shape).toEqual([2, 2, 0]);
    expect(empty.reshape([0, 5]).fill(1).toArray()).toEqual([]);
    expect(empty.get(1).toTypedArray()).toHaveLength(0);
    expectRefusal('INDEX', () => empty.get(0, 0));
  });
});

describe('elements and scalars', () => {
  scopedTest('yield a separate view for each coordinate, in row-major order', () => {
    const view = counting([2, 2, 2]).flip(0);
    expect([...view.elements(1)].map(flat)).toEqual([
      [4, 5],
      [6, 7],
      [0, 1],
      [2, 3],
    ]);
    expect([...view.get(0).transpose().scalars()].map((scalar) => scalar.item())).toEqual([4, 6, 5, 7]);
    expectRefusal('INDEX', () => view.elements(3));
  });

  scopedTest('forEachIndexed adds the coordinates', () => {
    const matrix = ht.zeros([2, 2]);
    matrix.scalars().forEachIndexed(([row, column], scalar) => scalar.setFloat(10 * row + column));
    expect(flat(matrix)).toEqual([0, 1, 10, 11]);
  });

  scopedTest('a scalar yields itself once, and an empty axis nothing', () => {
    const seen = [];
    for (const tensor of [ht.tensor(7), ht.zeros([3, 0])]) {
      tensor.scalars().forEachIndexed((coordinates, scalar) => seen.push([coordinates, scalar.item()]));
    }
    expect(seen).toEqual([[[], 7]]);
  });
});

scopedTest('the diagonal of an empty tensor has no stride that overflows', () => {
  const diagonal = ht.zeros([1, 0, 2 ** 53 - 1, 1024]).diagonal();
  expect([diagonal.shape, diagonal.strides.at(-1)]).toEqual([[2 ** 53 - 1, 1024, 0], 1]);
});
