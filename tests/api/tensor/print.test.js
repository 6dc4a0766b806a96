import * as ht from 'halftensor';
import { NARROW_FORMATS, magnitude, midpointAbove } from '../ops/support/formats.js';
import { counting, expectRefusal, scopedTest } from './support.js';

const printed = (value, dtype) => ht.scope(() => /\((.*), shape/.exec(ht.tensor(value, { dtype }))[1]);

describe('the layout', () => {
  scopedTest('shows values, shape and dtype', () => {
    expect(`${ht.tensor(true)}`).toBe('tensor(true, shape=[], dtype=bool)');
    expect(`${ht.zeros([2, 0])}`).toBe('tensor([], shape=[2,0], dtype=float32)');
    expect(`${counting([2, 2, 3], 'int64').flip(2)}`.split('\n')).toEqual([
      'tensor([[[ 2,  1,  0],',
      '         [ 5,  4,  3]],',
      '',
      '        [[ 8,  7,  6],',
      '         [11, 10,  9]]], shape=[2,2,3], dtype=int64)',
    ]);
  });

  scopedTest('wraps at 80 columns and shows up to 1000 elements', () => {
    const text = `${counting([1000])}`;
    expect(Math.max(...text.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(80);
    expect(JSON.parse(/\[[^\]]*\]/.exec(text)[0])).toEqual([...Array(1000).keys()]);
  });

  scopedTest('shows only the ends of a larger tensor', () => {
    expect(`${counting([143, 7])}`.split('\n')).toEqual([
      'tensor([[   0,    1,    2, ...,    4,    5,    6],',
      '        [   7,    8,    9, ...,   11,   12,   13],',
      '        [  14,   15,   16, ...,   18,   19,   20],',
      '        ...,',
      '        [ 980,  981,  982, ...,  984,  985,  986],',
      '        [ 987,  988,  989, ...,  991,  992,  993],',
      '        [ 994,  995,  996, ...,  998,  999, 1000]],',
      '       shape=[143,7], dtype=float32)',
    ]);
  });

  scopedTest('stays short for billions of elements, also on many short axes', () => {
    for (const shape of [[2 ** 32 - 1], [65_535, 65_535], Array(31).fill(2), Array(12).fill(6)]) {
      const shown = `${ht.tensor(7.5).broadcastTo(shape)}`.match(/7\.5/g);
      expect(shown.length).toBeLessThanOrEqual(1000);
    }
  });

  scopedTest('a disposed tensor has none', () => {
    const tensor = ht.zeros([1]);
    tensor.dispose();
    expectRefusal('DISPOSED', () => tensor.toString());
  });
});

describe('elements', () => {
  // The digits are those of NumPy's repr.
  test.each([
    [0.1, 'float16', '0.1'],
    [Math.PI, 'float16', '3.14'],
    [0.15625, 'float16', '0.1562'],
    [6e-8, 'float16', '6e-8'],
    [2 ** -14, 'float16', '6.104e-5'],
    [Math.PI, 'float32', '3.1415927'],
    [1e15, 'float32', '1e+15'],
    [2 ** -149, 'float32', '1e-45'],
    [3.4028235e38, 'float32', '3.4028235e+38'],
    [2 ** 90, 'float32', '1.2379401e+27'],
    [-(0.1 + 0.2), 'float64', '-0.30000000000000004'],
    [65504, 'float16', '65504'],
    [-0, 'bfloat16', '-0'],
    [NaN, 'float8_e4m3fn', 'NaN'],
    [-Infinity, 'float16', '-Infinity'],
    [2n ** 64n - 1n, 'uint64', '18446744073709551615'],
  ])('%s as %s', (value, dtype, expected) => expect(printed(value, dtype)).toBe(expected));

  test.each(NARROW_FORMATS)('every $dtype reads back, and would not with a digit less', (format) => {
    const wrong = [];
    for (let bits = 1; bits <= format.largest; bits++) {
      const value = magnitude(format, bits);
      const [low, high] = [midpointAbove(format, bits - 1), midpointAbove(format, bits)];
      const readsBack = (x) => (bits % 2 === 0 ? low <= x && x <= high : low < x && x < high);
      const shown = Number(printed(value, format.dtype));
      const [digits, exponent] = shown.toExponential().replace('.', '').split('e');
      const shorter = [-1, 0, 1].map((step) =>
        Number(`${Number(digits.slice(0, -1)) + step}e${exponent - digits.length + 2}`),
      );
      const isWhole = shown === value && Number.isInteger(value) && value < 1e8;
      if (!readsBack(shown) || (!isWhole && digits.length > 1 && shorter.some(readsBack)))
        wrong.push([value, shown]);
    }
    expect(wrong).toEqual([]);
  });

  test('text is quoted, with control characters escaped', () => {
    expect(printed('é"\n\x1b[2J\x7f\x9b\u202e', 'string')).toBe(
      String.raw`"é\"\n\u001b[2J\u007f\u009b\u202e"`,
    );
  });

  scopedTest('long text is cut between characters', () => {
    expect(`${ht.tensor(`a${'😀'.repeat(100)}`)}`).toContain(`"a${'😀'.repeat(29)}…"`);
  });
});
