import * as ht from 'halftensor';
import { expectRefusal, expectRefusals, scopedTest } from './support.js';

const facts = (tensor) => [tensor.dtype, tensor.shape, tensor.toArray()];

describe('tensor', () => {
  scopedTest('takes its dtype and shape from the values', () => {
    expect(facts(ht.tensor(2.5))).toEqual(['float32', [], 2.5]);
    expect(facts(ht.tensor([[1n], [-2n]]))).toEqual(['int64', [2, 1], [[1n], [-2n]]]);
    expect(facts(ht.tensor([true, false]))).toEqual(['bool', [2], [true, false]]);
    expect(facts(ht.tensor([[], []]))).toEqual(['float32', [2, 0], [[], []]]);
    expect(facts(ht.tensor(Uint8ClampedArray.of(255)))).toEqual(['uint8', [1], [255]]);
    expect(facts(ht.tensor([Int16Array.of(1), Int16Array.of(-2)]))).toEqual(['int16', [2, 1], [[1], [-2]]]);
  });

  scopedTest('copies only the window of a typed array', () => {
    const source = Float32Array.of(9, 1, 2, 9);
    const tensor = ht.tensor(source.subarray(1, 3), { shape: [2, 1], dtype: 'bfloat16' });
    source.fill(0);
    expect(facts(tensor)).toEqual(['bfloat16', [2, 1], [[1], [2]]]);
  });

  scopedTest('keeps 64-bit integers exact', () => {
    expect(ht.tensor([2n ** 64n - 1n, 3], { dtype: 'uint64' }).toArray()).toEqual([2n ** 64n - 1n, 3n]);
    expect(ht.tensor(-(2n ** 63n)).item()).toBe(-(2n ** 63n));
  });

  scopedTest('takes more than one transfer holds, from any alignment', () => {
    const source = Int16Array.from({ length: 300_001 }, (_, i) => i % 251).subarray(1);
    const values = ht.tensor(source, { dtype: 'float16' }).toTypedArray();
    expect(values).toHaveLength(source.length);
    expect(values.findIndex((value, i) => value !== source[i])).toBe(-1);
  });

  scopedTest('refuses what it would have to guess', () => {
    expectRefusal('SHAPE', () => ht.tensor([[1, 2], [3]]), /ragged/);
    expectRefusal('SHAPE', () => ht.tensor([1, [2]]), /ragged/);
    expectRefusal('SHAPE', () => ht.tensor([1, 2, 3], { shape: [2, 2] }), /\[2,2\].*4.*3/);
    expectRefusal('DTYPE', () => ht.tensor(Uint16Array.of(1), { dtype: 'float16' }), /fromBytes/);
    expectRefusals('DTYPE', [() => ht.tensor([1, 'a']), () => ht.tensor([1], { dtype: 'half' })]);
    expectRefusals('ARGUMENT', [
      () => ht.tensor([1, null]),
      () => ht.tensor([1, 300], { dtype: 'uint8' }),
      () => ht.tensor([1], { type: 'int32' }),
      () => new ht.Tensor([1]),
    ]);
  });
});

describe('fromBytes', () => {
  scopedTest('reads little-endian bits at any offset', () => {
    const bytes = Uint8Array.of(9, 0x00, 0x3c, 0x50, 0xd6).subarray(1);
    expect(ht.fromBytes(bytes, { dtype: 'float16' }).toArray()).toEqual([1, -101]);
    expect([...ht.fromBytes(Uint8Array.of(0, 7).buffer, { dtype: 'bool' }).toBytes()]).toEqual([0, 1]);
  });

  scopedTest('needs a dtype and exactly its bytes', () => {
    expectRefusal('ARGUMENT', () => ht.fromBytes(new ArrayBuffer(4), {}));
    expectRefusal('SHAPE', () => ht.fromBytes(new ArrayBuffer(5), { dtype: 'float32' }));
    expectRefusal('SHAPE', () => ht.fromBytes(new ArrayBuffer(8), { dtype: 'float32', shape: [1] }));
  });
});

describe('zeros', () => {
  scopedTest('clears memory that was used before', () => {
    ht.full([500], 7).dispose();
    expect(ht.zeros([500]).toArray()).toEqual(Array(500).fill(0));
  });

  scopedTest('describes its layout', () => {
    const { shape, strides, rank, size, numBytes, isContiguous } = ht.zeros([2, 3, 4], { dtype: 'float16' });
    expect([shape, strides, rank, size, numBytes, isContiguous]).toEqual([
      [2, 3, 4],
      [12, 4, 1],
      3,
      24,
      48,
      true,
    ]);
    expect(Object.isFrozen(shape)).toBe(true);
  });

  scopedTest('refuses sizes that are negative, fractional or would wrap', () => {
    expectRefusals('SHAPE', [
      () => ht.zeros([-1]),
      () => ht.zeros(Array(33).fill(1)),
      () => ht.zeros([2 ** 32, 2 ** 32]),
      () => ht.zeros([0, 2 ** 64]),
    ]);
    expectRefusals('ARGUMENT', [() => ht.zeros([1.5]), () => ht.zeros([NaN]), () => ht.zeros(3)]);
    expectRefusals('OUT_OF_MEMORY', [
      () => ht.zeros([2 ** 30]),
      () => ht.zeros([2 ** 32 + 1], { dtype: 'uint8' }),
      () => ht.zeros([2 ** 16, 2 ** 16]),
    ]);
  });
});
