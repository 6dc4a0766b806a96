import * as ht from 'halftensor';
import { counting, expectRefusal, expectRefusals, scopedTest } from './support.js';

describe('copies', () => {
  scopedTest('are row-major, whatever the layout', () => {
    const view = counting([2, 3], 'float16').transpose().flip(0);
    expect(view.toTypedArray()).toEqual(Float32Array.of(2, 5, 1, 4, 0, 3));
    expect(new Uint16Array(view.toBytes().buffer)).toEqual(
      Uint16Array.of(0x4000, 0x4500, 0x3c00, 0x4400, 0, 0x4200),
    );
  });

  scopedTest('are unshared and independent', () => {
    const tensor = counting([2], 'int32');
    for (const copy of [tensor.toTypedArray(), tensor.toBytes()]) {
      expect(Object.prototype.toString.call(copy.buffer)).toBe('[object ArrayBuffer]');
      copy.fill(9);
    }
    expect(tensor.toArray()).toEqual([0, 1]);
  });

  scopedTest('item needs exactly one element', () => {
    expect(ht.tensor([[true]]).item()).toBe(true);
    expectRefusals('SHAPE', [
      () => ht.scope(() => counting([2]).item()),
      () => ht.scope(() => counting([0]).item()),
    ]);
  });
});

describe('elements', () => {
  scopedTest('read through any view, counting from either end', () => {
    const view = counting([3, 4], 'int64').slice('::-1', '1::2');
    expect([view.getFloat(0, 1), view.getObject(-1, -2)]).toEqual([11, 1n]);
  });

  scopedTest('need one coordinate within each axis', () => {
    const matrix = counting([2, 3]);
    expectRefusals('INDEX', [
      () => matrix.getFloat(),
      () => matrix.getFloat(0),
      () => matrix.getFloat(0, 0, 0),
      () => matrix.getFloat(0, 3),
      () => matrix.getObject(1, -4),
      () => matrix.getFloat(2 ** 32, 0),
    ]);
    expectRefusal('ARGUMENT', () => matrix.getFloat(0.5, 0));
  });
});

describe('view', () => {
  scopedTest('reads and writes the tensor itself, and no more of its storage', () => {
    const matrix = counting([3, 2], 'bfloat16');
    const bits = matrix.get(1).view();
    expect([...bits]).toEqual([0x4000, 0x4040]);
    bits[0] = 0xbf80;
    matrix.setFloat(0.5, 1, 1);
    expect([matrix.getFloat(1, 0), bits[1]]).toEqual([-1, 0x3f00]);
  });

  scopedTest('gives a Float16Array where there is one', () => {
    const half = ht.tensor([1.5], { dtype: 'float16' });
    if (globalThis.Float16Array) expect(half.view(globalThis.Float16Array)[0]).toBe(1.5);
    expectRefusal('ARGUMENT', () => half.view(Float32Array));
  });

  scopedTest('needs a contiguous, writable tensor', () => {
    const matrix = counting([2, 2]);
    expectRefusal('SHAPE', () => matrix.transpose().view(), /contiguous\(\)/);
    expectRefusal('ARGUMENT', () => matrix.broadcastTo([1, 2, 2]).view(), /read-only/);
    expect(matrix.slice('2:').view()).toHaveLength(0);
  });
});
