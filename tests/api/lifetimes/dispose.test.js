import * as ht from 'halftensor';
import { accounts, counting, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';

describe('dispose', () => {
  for (const key of ['dispose', 'close', Symbol.dispose ?? Symbol.for('Symbol.dispose')]) {
    scopedTest(`${String(key)} frees the storage, and may be repeated`, () => {
      const before = accounts();
      for (const handle of [ht.zeros([3]), new ht.Pointer(3)]) {
        handle[key]();
        handle[key]();
        expect(handle.isDisposed).toBe(true);
      }
      expect(accounts()).toEqual(before);
    });
  }

  scopedTest('storage goes with its last handle', () => {
    const { totalBytes } = accounts();
    const parent = counting([2, 2]);
    const row = parent.get(1);
    parent.dispose();
    expect([row.toArray(), accounts().totalBytes]).toEqual([[2, 3], totalBytes + 16]);
    row.dispose();
    expect(accounts().totalBytes).toBe(totalBytes);
  });

  scopedTest('afterwards only the dtype and the shape answer', () => {
    const [gone, alive] = [counting([2], 'int8'), counting([2])];
    gone.dispose();
    expect([gone.dtype, gone.shape]).toEqual(['int8', [2]]);
    const methods =
      'toArray toBytes item view clone flatten scalars sum exp pointer keep toTensorProto'.split(' ');
    for (const name of methods) expectRefusal('DISPOSED', () => gone[name](), new RegExp(`^${name}: `));
    expectRefusals('DISPOSED', [
      () => gone.numBytes,
      () => gone.getFloat(0),
      () => gone.fill(0),
      () => gone.ensureShape([2]),
      () => alive.add(gone),
      () => alive.copyTo(gone),
      () => ht.concat([alive, gone], 0),
    ]);
  });
});

describe('code that disposes an operand during a call gets DISPOSED', () => {
  const calls = {
    'an option': (x, on) => x.to('float16', on({ saturate: true }, 'saturate')),
    'an option of a reduction': (x, on) => x.sum(0, on({ keepDims: true }, 'keepDims')),
    'an option of a search': (x, on) => x.search(x, 1, on({ metric: 'l2' }, 'metric')),
    'a size': (x, on) => x.reshape(on([4], 0)),
    'a partial shape': (x, on) => x.ensureShape(on({ dimSizes: [2, 2] }, 'dimSizes')),
    'an axis': (x, on) => x.transpose(on([1, 0], 1)),
    'a value': (x, on) => x.copyFrom(on([1, 2], 1)),
    'a value for a row': (x, on) => x.set(on([1, 2], 1), 0),
    'a later part': (x, on) => ht.concat(on([x, x], 1), 0),
    'a callback': (x) => x.scalars().forEachIndexed(() => x.dispose()),
    'a loop over elements': (x) => Array.from(x.elements(0), () => x.dispose()),
    'an init function': () => ht.TFloat16.tensorOf([2], (made) => made.dispose()),
    "a pointer's shape": (_, on) => {
      const pointer = new ht.TfLiteBFloat16(1);
      pointer.asTensor(on([1], 0, () => pointer.deallocate()));
    },
  };

  for (const [title, call] of Object.entries(calls)) {
    scopedTest(title, () => {
      const operand = counting([2, 2]);
      function onReading(holder, key, act = () => operand.dispose()) {
        const value = holder[key];
        return Object.defineProperty(holder, key, { get: () => (act(), value) });
      }
      expect(() => call(operand, onReading)).toThrow(expect.objectContaining({ code: 'DISPOSED' }));
    });
  }
});

scopedTest('a getter that calls the library does not disturb the call that reads it', () => {
  const shape = Object.defineProperty([3, 0], 1, { get: () => ht.zeros([1, 1, 2]).size });
  expect(counting([6]).reshape(shape).shape).toEqual([3, 2]);
});

scopedTest('100,000 caught errors leave the module healthy and the heap unchanged', () => {
  const [a, b, pointer] = [counting([2, 3]), counting([4, 5]), new ht.Pointer(1)];
  const mistakes = [
    ['SHAPE', () => a.matmul(b)],
    ['INDEX', () => a.get(2)],
    ['OUT_OF_MEMORY', () => ht.zeros([2 ** 20, 2 ** 20])],
    ['ARGUMENT', () => ht.tensor([1, 300], { dtype: 'uint8' })],
    ['INDEX', () => pointer.getPointer(2)],
  ];
  function countCaught(attempts) {
    let caught = 0;
    for (let i = 0; i < attempts; i++) {
      const [code, mistake] = mistakes[i % mistakes.length];
      try {
        mistake();
      } catch (error) {
        if (error.code === code) caught++;
      }
    }
    return caught;
  }
  const before = accounts();
  expect(countCaught(100_000)).toBe(100_000);
  expect(accounts()).toEqual(before);
  expect(a.matmul(a.transpose()).toArray()).toEqual([
    [5, 14],
    [14, 50],
  ]);
});
