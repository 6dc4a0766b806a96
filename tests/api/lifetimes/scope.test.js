import * as ht from 'halftensor';
import { accounts, counting, expectRefusal, scopedTest } from '../tensor/support.js';

const disposedOf = (handles) => handles.map(({ isDisposed }) => isDisposed);

scopedTest('it disposes what it made, and passes what it returns to the enclosing scope', () => {
  let made;
  ht.scope(() => {
    const result = ht.scope(() => (made = [ht.zeros([1]), new ht.Pointer(1), ht.ones([1])])[2]);
    expect(disposedOf(made)).toEqual([true, true, false]);
    expect(result.item()).toBe(1);
  });
  expect(made[2].isDisposed).toBe(true);
});

scopedTest('results survive inside arrays, Maps, Sets and plain objects, with cycles too', () => {
  let made;
  ht.scope(() => {
    made = Array.from({ length: 6 }, () => ht.zeros([1]));
    const bare = Object.assign(Object.create(null), { tensor: made[4] });
    const result = { list: [[made[0]]], map: new Map([[made[1], made[2]]]), set: new Set([made[3]]), bare };
    return Object.assign(result, { self: result });
  });
  expect(disposedOf(made)).toEqual([false, false, false, false, false, true]);
});

scopedTest('it disposes everything when the function throws, and the error passes unchanged', () => {
  const before = accounts();
  const error = new RangeError('from the user');
  let caught;
  try {
    ht.scope(() => {
      ht.zeros([9]);
      ht.scope(() => {
        ht.zeros([9]);
        throw error;
      });
    });
  } catch (thrown) {
    caught = thrown;
  }
  expect(caught).toBe(error);
  expect(accounts()).toEqual(before);
});

scopedTest('a tensor kept from an inner scope survives both, even when it is also returned', () => {
  let kept;
  ht.scope(() => void ht.scope(() => (kept = counting([2]).keep())));
  expect(kept.toArray()).toEqual([0, 1]);
  kept.dispose();
});

test('a handle made elsewhere does not change owner', () => {
  const outside = ht.ones([1]);
  ht.scope(() => void ht.scope(() => outside.fill(2)));
  expect(outside.item()).toBe(2);
  outside.dispose();
});

scopedTest('a returned typed array keeps its tensor, and no other', () => {
  const { totalCount } = accounts();
  const arrays = ht.scope(() => {
    counting([3]).view();
    return [counting([3]).view(), counting([4]).view().subarray(2), new ht.Pointer(2).fill(7).asByteBuffer()];
  });
  expect(accounts().totalCount).toBe(totalCount + 3);
  expect(arrays.map((array) => [...array])).toEqual([
    [0, 1, 2],
    [2, 3],
    [7, 7],
  ]);
});

scopedTest('members may be disposed or kept early, in any order', () => {
  let made;
  ht.scope(() => {
    made = Array.from({ length: 5 }, () => ht.zeros([1]));
    made[0].dispose();
    made[4].keep();
    made[2].dispose();
  });
  expect(disposedOf(made)).toEqual([true, true, true, true, false]);
  made[4].dispose();
});

scopedTest('an asynchronous function is refused', () => {
  let hasRun = false;
  expectRefusal('ARGUMENT', () => ht.scope(async () => (hasRun = true)), /using/);
  expect(hasRun).toBe(false);
  expectRefusal('ARGUMENT', () => ht.scope(() => Promise.resolve(ht.zeros([1]))), /using/);
  expectRefusal('ARGUMENT', () => ht.scope());
});

test('a load that began in a scope joins none', async () => {
  const source = ht.ones([1]);
  const blob = await ht.toBlob({ source });
  let loading;
  ht.scope(() => void (loading = ht.loadTensor(blob)));
  const loaded = await loading;
  expect(loaded.item()).toBe(1);
  for (const tensor of [source, loaded]) tensor.dispose();
});
