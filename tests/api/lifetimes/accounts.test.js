import * as ht from 'halftensor';
import { expectRefusal, scopedTest } from '../tensor/support.js';

scopedTest('memory counts the data of tensors and pointers, and remembers the peak', () => {
  const before = ht.memory();
  ht.zeros([10, 10], { dtype: 'float16' }).transpose();
  new ht.TfLiteBFloat16(4).getPointer(1);
  ht.zeros([before.peakBytes + 1000], { dtype: 'uint8' }).dispose();
  const after = ht.memory();
  expect(after.totalBytes - before.totalBytes).toBe(208);
  expect(after.totalCount - before.totalCount).toBe(2);
  expect(after.peakBytes).toBe(after.totalBytes + before.peakBytes + 1000);
  expect(after.physicalBytes).toBeGreaterThan(after.peakBytes);
  expect(after.maxBytes).toBeGreaterThanOrEqual(after.physicalBytes);
});

scopedTest('liveAllocations groups tracked storage by the line that made it, largest first', () => {
  const makeRow = () => ht.zeros([2]);
  function makeBuffer() {
    const pointer = new ht.Pointer(100);
    return pointer;
  }
  const untracked = ht.zeros([1000]);
  ht.trackAllocations(true);
  const rows = [1, 2, 3].map(makeRow);
  const buffer = makeBuffer();
  untracked.flip();
  rows[0].flip();
  ht.trackAllocations(false);
  ht.zeros([1000]);

  const sizes = () => ht.liveAllocations().map(({ count, bytes }) => [count, bytes]);
  expect(sizes()).toEqual([
    [1, 100],
    [3, 24],
  ]);
  expect(ht.liveAllocations()[0].site).toMatch(/^makeBuffer\b.*accounts\.test\.js:\d+:\d+\)?$/);
  buffer.deallocate();
  rows[1].dispose();
  expect(sizes()).toEqual([[2, 16]]);
  expectRefusal('ARGUMENT', () => ht.trackAllocations());
});
