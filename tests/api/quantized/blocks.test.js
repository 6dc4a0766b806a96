import * as ht from 'halftensor';
import { readFixture } from '../../support/fixtures.js';
import { LAYOUTS } from '../ops/support/operands.js';
import { accounts, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';
import { ENCODABLE, FORMATS, randomBlocks } from './support.js';

const { QuantizedTensor } = ht;
const fixtures = await ht.load(await readFixture('quantized/blocks.npz'));
const rms = (tensor) => Math.sqrt(tensor.to('float64').square().mean().item());

describe.each(Object.keys(FORMATS))('%s', (format) => {
  const bytes = fixtures.get(`${format}.blocks`).toBytes();
  const decoded = fixtures.get(`${format}.decoded`);
  const stored = () => QuantizedTensor.fromBytes(bytes, { shape: decoded.shape, format });

  scopedTest('decodes to the values of the gguf package, with their signs of zero', () => {
    expect(stored().dequantize().toArray()).toEqual(decoded.toArray());
    for (const dtype of ['float16', 'float64', 'int8'])
      expect(stored().dequantize(dtype).toArray()).toEqual(decoded.to(dtype).toArray());
  });

  scopedTest('gives its bytes back, and takes no more of the heap than they do', () => {
    const before = accounts();
    const q = stored();
    expect(accounts()).toEqual({
      totalBytes: before.totalBytes + bytes.length,
      totalCount: before.totalCount + 1,
    });
    expect([q.format, q.shape, q.rank, q.size, q.numBytes]).toEqual([
      format,
      decoded.shape,
      2,
      decoded.size,
      bytes.length,
    ]);
    expect(q.toBytes()).toEqual(bytes);
    const unaligned = Uint8Array.of(0, 0, 0, ...bytes).subarray(3);
    expect(QuantizedTensor.fromBytes(unaligned, { shape: q.shape, format }).toBytes()).toEqual(bytes);
  });

  scopedTest('holds the same values in any shape, and past the size of one transfer', () => {
    const { values } = FORMATS[format];
    const long = randomBlocks(format, [1 << 20], 1);
    const [longBytes, expected] = [long.toBytes(), long.dequantize()];
    for (const shape of [
      [(1 << 20) / values, values],
      [2, 4, 1 << 17],
      [2, 1 << 19],
    ]) {
      const q = QuantizedTensor.fromBytes(longBytes, { shape, format });
      expect(q.dequantize().equals(expected.reshape(shape))).toBe(true);
      expect(q.toBytes().findIndex((byte, i) => byte !== longBytes[i])).toBe(-1);
    }
  });

  scopedTest('take picks what it picks from the decoded values', () => {
    const indices = [
      [6, 0, -1, 3, 3],
      [],
      ht.tensor([[1], [5]], { dtype: 'uint8' }),
      ht.tensor(2, { dtype: 'int32' }),
    ];
    for (const picked of indices) {
      for (const axis of [0, -1])
        expect(stored().take(picked, axis).toArray()).toEqual(decoded.take(picked, axis).toArray());
    }
    const deep = randomBlocks(format, [3, 5, 256], 2);
    expect(deep.take([4, 1], 1).equals(deep.dequantize().take([4, 1], 1))).toBe(true);
  });
});

describe.each(['q8_0', 'q4_0'])('%s', (format) => {
  scopedTest('encodes to the bytes of the gguf package, from any layout', () => {
    const expected = fixtures.get(`${format}.encoded`).toBytes();
    for (const arrange of Object.values(LAYOUTS))
      expect(arrange(fixtures.get('values')).quantize(format).toBytes()).toEqual(expected);
  });
});

describe.each(ENCODABLE)('quantize to %s', (format) => {
  // Normal values span about ±2.1 deviations in 32, and ±1.8 in 16. Rounding to a step errs by step / √12.
  const PLAIN_ROUNDING = { q8_0: 2.4 / 127, q4_0: 2.4 / 7.5, q4_k: 4.2 / 15, q6_k: 2.1 / 32 };

  scopedTest('errs no more than rounding to even steps would, at any magnitude', () => {
    for (const scale of [format.endsWith('k') ? 1e-5 : 0.002, 1, 1e4]) {
      const x = ht.randn([64, 512], { seed: 1 }).mul(scale);
      expect(rms(x.quantize(format).dequantize().sub(x)) / scale).toBeLessThan(
        PLAIN_ROUNDING[format] / Math.sqrt(12),
      );
    }
  });

  scopedTest('reads every dtype as its values', () => {
    const x = ht.randn([5, 256], { seed: 2 }).mul(20).abs();
    for (const dtype of ['float16', 'bfloat16', 'float64', 'float8_e5m2', 'uint8', 'int64', 'bool']) {
      const typed = x.to(dtype);
      expect(typed.quantize(format).toBytes()).toEqual(typed.to('float32').quantize(format).toBytes());
    }
  });

  scopedTest('keeps zeros, constants, lone values and its largest value', () => {
    const largest = { q8_0: 127, q4_0: 8, q4_k: 63, q6_k: 3840 }[format] * 65504;
    const lone = (value) => ht.full([1], value).pad([[7, 248]]);
    for (const value of [0, 1, -1, largest, -largest]) {
      for (const x of [ht.full([256], value), lone(value)]) {
        const worst = x.quantize(format).dequantize().sub(x).abs().max().item();
        expect(worst).toBeLessThanOrEqual(Math.abs(value) / 200);
      }
    }
    expect(ht.full([256], 1e-44).quantize(format).dequantize().abs().max().item()).toBe(0);
    for (const value of [NaN, Infinity, -Infinity, largest * 1.001]) {
      const x = ht.zeros([40, 256]);
      x.setFloat(value, 39, 255);
      expectRefusal(
        'ARGUMENT',
        () => x.quantize(format),
        `quantize: ${format} cannot hold NaN, infinity or a magnitude above ${largest}`,
      );
    }
  });

  scopedTest('takes empty tensors', () => {
    for (const shape of [[0], [0, 256], [3, 0]]) {
      const q = ht.zeros(shape).quantize(format);
      expect([q.toBytes().length, q.dequantize().shape]).toEqual([0, shape]);
    }
  });
});

scopedTest('bad arguments are refused', () => {
  const [x, q, text] = [ht.ones([2, 32]), ht.ones([2, 32]).quantize('q8_0'), ht.tensor(['a'])];
  const [ragged, scalar, vast] = [ht.ones([32, 33]), ht.tensor(1), x.get(0).broadcastTo([2 ** 27 - 1, 32])];
  const from = (length, options) => () => QuantizedTensor.fromBytes(new Uint8Array(length), options);
  expectRefusal(
    'SHAPE',
    () => x.quantize('q4_k'),
    'q4_k needs a last axis that is a multiple of 256, got [2,32]',
  );
  expectRefusal('SHAPE', from(35, { shape: [32], format: 'q8_0' }), 'q8_0 [32] takes 34 bytes, got 35');
  expectRefusal('ARGUMENT', () => x.quantize('q5_0'), /q8_0.*q4_0.*q4_k.*q6_k/);
  expectRefusal('ARGUMENT', () => x.matmul(q), 'QuantizedTensor');
  expectRefusals('SHAPE', [
    () => ragged.quantize('q8_0'),
    () => scalar.quantize('q8_0'),
    from(34, { shape: [2, 16], format: 'q8_0' }),
    from(0, { shape: [], format: 'q8_0' }),
    from(34, { shape: [-1, 32], format: 'q8_0' }),
    from(34, { shape: [2 ** 40, 32], format: 'q8_0' }),
  ]);
  expectRefusals('ARGUMENT', [
    () => x.quantize(),
    () => x.quantize('q8_0', {}),
    () => new QuantizedTensor(),
    () => q.toBytes.call(x),
    () => q.dequantize('float32', 1),
    () => q.take([0]),
    from(34),
    from(34, { format: 'q8_0' }),
    from(34, { shape: [32], format: 'toString' }),
    from(34, { shape: [32], format: 'q8_0', dtype: 'int8' }),
    () => QuantizedTensor.fromBytes([1], { shape: [32], format: 'q8_0' }),
  ]);
  expectRefusals('DTYPE', [() => text.quantize('q8_0'), () => q.dequantize('string'), () => q.take(x, 0)]);
  expectRefusal('INDEX', () => q.take([2], 0));
  expectRefusal('OUT_OF_MEMORY', () => vast.quantize('q8_0'));
});

scopedTest('has the lifetimes of a tensor', () => {
  const x = ht.ones([2, 32]);
  let inner;
  const { outer } = ht.scope(() => {
    inner = x.quantize('q8_0');
    return { outer: x.quantize('q4_0') };
  });
  expect([inner[Symbol.for('nodejs.util.inspect.custom')](), `${outer}`]).toEqual([
    'QuantizedTensor(<disposed>, shape=[2,32], format=q8_0)',
    'QuantizedTensor(shape=[2,32], format=q4_0)',
  ]);
  expectRefusals('DISPOSED', [() => inner.dequantize(), () => inner.toBytes(), () => inner.take([0], 0)]);
  expectRefusal('DISPOSED', () => x.linear(inner), 'linear: the weight, q8_0 [2,32], has been disposed');
  const indices = Object.defineProperty([], 0, { get: () => (outer.dispose(), 0) });
  expect(() => outer.take(indices, 0)).toThrow('has been disposed');
});
