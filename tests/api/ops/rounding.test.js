import * as ht from 'halftensor';
import { NARROW_FORMATS, decode, magnitude, midpointAbove, signBit } from './support/formats.js';

await ht.init();

const bitsOf = (tensor) =>
  tensor.bitcast(tensor.dtype.startsWith('float8') ? 'uint8' : 'uint16').toTypedArray();
const float32FromBits = (bits) => ht.tensor(Uint32Array.from(bits)).bitcast('float32');

/** The first few places where two lists differ, since a diff of 65,536 values helps nobody. */
function differences(inputs, actual, expected) {
  const wrong = [...expected.keys()].filter((i) => !Object.is(actual[i], expected[i]));
  return wrong.slice(0, 5).map((i) => ({ input: inputs[i], actual: actual[i], expected: expected[i] }));
}

/** The source type's neighbour of each positive value, `step` patterns away. */
function neighbours(values, step) {
  const moved = values.slice();
  const bits = new (values.BYTES_PER_ELEMENT === 4 ? Int32Array : BigInt64Array)(moved.buffer);
  const increment = values.BYTES_PER_ELEMENT === 4 ? step : BigInt(step);
  bits.forEach((pattern, i) => (bits[i] = pattern + increment));
  return moved;
}

for (const format of NARROW_FORMATS) {
  const { dtype, width, largest } = format;
  const finitePatterns = Array.from({ length: largest + 1 }, (_, bits) => bits);

  function expectEncoding(values, patterns, options) {
    for (const sign of [0, signBit(format)]) {
      const signed = sign ? values.map((value) => -value) : values;
      const actual = ht.scope(() => bitsOf(ht.tensor(signed).to(dtype, options)));
      const [got, wanted] = [Array.from(actual), patterns.map((bits) => bits | sign)].map((list) =>
        list.map((bits) => decode(format, bits)),
      );
      expect(differences(signed, got, wanted)).toEqual([]);
    }
  }

  describe(dtype, () => {
    test.each(['float32', 'float64'])('every pattern decodes exactly to %s', (target) => {
      const patterns = (width === 8 ? Uint8Array : Uint16Array).from(
        { length: 2 ** width },
        (_, bits) => bits,
      );
      const actual = ht.scope(() =>
        ht
          .fromBytes(patterns, { shape: [2 ** width], dtype })
          .to(target)
          .toTypedArray(),
      );
      const expected = Array.from(patterns, (bits) => decode(format, bits));
      expect(differences(patterns, actual, expected)).toEqual([]);
    });

    for (const Source of [Float32Array, Float64Array]) {
      const values = Source.from(finitePatterns, (bits) => magnitude(format, bits));
      const ties = Source.from(finitePatterns, (bits) => midpointAbove(format, bits));

      test(`every finite value survives from a ${Source.name}`, () => expectEncoding(values, finitePatterns));

      test.each([
        ['overflowing', {}, largest + 1],
        ['saturating', { saturate: true }, largest],
      ])(`every boundary of a ${Source.name} rounds to nearest even, %s`, (_, options, ceiling) => {
        const rounded = (step) => finitePatterns.map((bits) => Math.min(bits + step(bits), ceiling));
        expectEncoding(neighbours(ties, -1), finitePatterns, options);
        expectEncoding(
          ties,
          rounded((bits) => bits % 2),
          options,
        );
        expectEncoding(
          neighbours(ties, 1),
          rounded(() => 1),
          options,
        );
        expectEncoding(Source.of(Infinity, 3.4e38), [ceiling, ceiling], options);
      });

      if (dtype === 'bfloat16') {
        test(`truncation from a ${Source.name} goes toward zero at every boundary`, () => {
          const options = { rounding: 'truncate' };
          expectEncoding(values, finitePatterns, options);
          expectEncoding(neighbours(ties, 1), finitePatterns, options);
          expectEncoding(neighbours(values.subarray(1), -1), finitePatterns.slice(0, -1), options);
        });
      }
    }

    test('NaN stays NaN whatever its payload, in the vector loop and in its tail', () => {
      const payloads = [0x7f800001, 0xff800001, 0x7f801000, 0x7f808000, 0x7fc00000, 0x7fffffff, 0xffffffff];
      const variants = [{}, { saturate: true }, ...(dtype === 'bfloat16' ? [{ rounding: 'truncate' }] : [])];
      for (const bits of payloads) {
        for (const options of variants) {
          const result = ht.scope(() => bitsOf(float32FromBits(Array(19).fill(bits)).to(dtype, options)));
          expect(Array.from(result, (pattern) => decode(format, pattern))).toEqual(Array(19).fill(NaN));
        }
      }
      const double = BigUint64Array.of(0x7ff0000000000001n);
      expect(ht.scope(() => ht.tensor(double).bitcast('float64').to(dtype).item())).toBeNaN();
    });

    test('NaN stays NaN for every low half of its payload', () => {
      for (const high of [0x7f81, 0x7fc0, 0xffff]) {
        const nans = Array.from({ length: 65536 }, (_, low) => high * 65536 + low);
        const patterns = new Set(ht.scope(() => bitsOf(float32FromBits(nans).to(dtype))));
        expect([...patterns].filter((pattern) => !Number.isNaN(decode(format, pattern)))).toEqual([]);
      }
    });

    test('a tail of any length and alignment leaves its neighbours alone', () => {
      for (const [from, to] of [
        ['float32', dtype],
        [dtype, 'float32'],
      ]) {
        for (let length = 0; length <= 35; length++) {
          const start = length % 5;
          const values = Array.from({ length }, (_, i) => (i % 7) - 3);
          const result = ht.scope(() => {
            const target = ht.full([48], 8, { dtype: to });
            target.slice(`${start}:${start + length}`).copyFrom(ht.tensor(values, { dtype: from }));
            return target.toArray();
          });
          expect(result).toEqual(Array.from({ length: 48 }, (_, i) => values[i - start] ?? 8));
        }
      }
    });
  });
}

describe('a double rounds once', () => {
  const routes = {
    tensor: (value, dtype) => ht.tensor([value], { dtype }),
    'tensor of a Float64Array': (value, dtype) => ht.tensor(Float64Array.of(value), { dtype }),
    to: (value, dtype) => ht.tensor([value], { dtype: 'float64' }).to(dtype),
    full: (value, dtype) => ht.full([1], value, { dtype }),
    fill: (value, dtype) => ht.zeros([1], { dtype }).fill(value),
    setFloat: (value, dtype) => ht.zeros([1], { dtype }).setFloat(value, 0),
    setObject: (value, dtype) => ht.zeros([1], { dtype }).setObject(value, 0),
    copyFrom: (value, dtype) => ht.zeros([1], { dtype }).copyFrom(ht.tensor(Float64Array.of(value))),
    pad: (value, dtype) => ht.zeros([0], { dtype }).pad([[1, 0]], value),
    arange: (value, dtype) => ht.arange(value, 2, 1, { dtype }),
  };

  test.each(Object.keys(routes))('through %s', (name) => {
    const bits = (value, dtype) => ht.scope(() => bitsOf(routes[name](value, dtype))[0]);
    expect(bits(1 + 2 ** -11 + 2 ** -52, 'float16')).toBe(0x3c01);
    expect(bits(1 + 2 ** -8 + 2 ** -40, 'bfloat16')).toBe(0x3f81);
    expect(bits(1 + 2 ** -4 + 2 ** -40, 'float8_e4m3fn')).toBe(0x39);
    expect(bits(1 + 2 ** -3 + 2 ** -40, 'float8_e5m2')).toBe(0x3d);
  });
});

test('a bigint just past a tie rounds once', () => {
  const stored = (value, dtype) => ht.scope(() => ht.tensor(BigInt64Array.of(value), { dtype }).item());
  expect(stored(2n ** 62n + 2n ** 54n + 1n, 'bfloat16')).toBe(2 ** 62 + 2 ** 55);
  expect(stored(2n ** 62n + 2n ** 38n + 1n, 'float32')).toBe(2 ** 62 + 2 ** 39);
});

test('float16 has the patterns that TensorFlow Java pins', () => {
  const values = [65519, 65520, 6e-8, 6e-9, -3.052e-5, 1.1235, 1.1236, 256.125, 256.375, -101];
  const patterns = [0x7bff, 0x7c00, 0x0001, 0, 0x8200, 0x3c7e, 0x3c7f, 0x5c00, 0x5c02, 0xd650];
  expect(Array.from(ht.scope(() => bitsOf(ht.tensor(values, { dtype: 'float16' }))))).toEqual(patterns);
});
