// The race's other side: the same work in careful plain JavaScript.

/** A way to do a heat's work, by name. The fastest one counts. */
export type Rivals<Input, Output> = Record<string, (input: Input) => Output>;

const wordsOf = (values: Float32Array) => new Uint32Array(values.buffer, values.byteOffset, values.length);
const hasFloat16Array = typeof Float16Array === 'function';

function encodeFloat16(values: Float32Array): Uint16Array {
  const words = wordsOf(values);
  const result = new Uint16Array(words.length);
  for (let i = 0; i < words.length; i++) {
    const size = words[i] & 0x7fffffff;
    let half;
    if (size >= 0x47800000) half = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    else if (size >= 0x38800000) half = (size - 0x38000000 + 0xfff + ((size >> 13) & 1)) >> 13;
    // A subnormal counts in steps of 2^-24, and adding 2^52 rounds that count to nearest even.
    else half = Math.abs(values[i]) * 2 ** 24 + 2 ** 52 - 2 ** 52;
    result[i] = ((words[i] >>> 16) & 0x8000) | half;
  }
  return result;
}

const FLOAT16_VALUES = Float32Array.from({ length: 1 << 16 }, (_, bits) => {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
});

export const toFloat16: Rivals<Float32Array, Uint16Array> = {
  'a loop over the bits': encodeFloat16,
  ...(hasFloat16Array && {
    'new Float16Array': (values) => new Uint16Array(new Float16Array(values).buffer),
    'a Float16Array loop': (values) => {
      const result = new Float16Array(values.length);
      for (let i = 0; i < values.length; i++) result[i] = values[i];
      return new Uint16Array(result.buffer);
    },
  }),
};

export const fromFloat16: Rivals<Uint16Array, Float32Array> = {
  'a look-up table': (bits) => {
    const result = new Float32Array(bits.length);
    for (let i = 0; i < bits.length; i++) result[i] = FLOAT16_VALUES[bits[i]];
    return result;
  },
  ...(hasFloat16Array && {
    'new Float32Array': (bits) => new Float32Array(new Float16Array(bits.buffer)),
    'a Float16Array loop': (bits) => {
      const halves = new Float16Array(bits.buffer);
      const result = new Float32Array(halves.length);
      for (let i = 0; i < halves.length; i++) result[i] = halves[i];
      return result;
    },
  }),
};

export const toBfloat16: Rivals<Float32Array, Uint16Array> = {
  'a loop over the bits': (values) => {
    const words = wordsOf(values);
    const result = new Uint16Array(words.length);
    for (let i = 0; i < words.length; i++) {
      const word = words[i] | 0;
      result[i] = (word & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (word + 0x7fff + ((word >> 16) & 1)) >> 16;
    }
    return result;
  },
};

export const fromBfloat16: Rivals<Uint16Array, Float32Array> = {
  'a loop over the bits': (bits) => {
    const words = new Int32Array(bits.length);
    for (let i = 0; i < bits.length; i++) words[i] = bits[i] << 16;
    return new Float32Array(words.buffer);
  },
};

/** The `count` rows with the largest dot product, best first. A row's length is a multiple of four. */
export function nearestRows(rows: Float32Array, query: Float32Array, count: number): Int32Array {
  const scores = new Float64Array(count).fill(-Infinity);
  const best = new Int32Array(count);
  for (let row = 0, at = 0; at < rows.length; row++) {
    // Four sums, so that each addition need not wait for the one before.
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let i = 0; i < query.length; i += 4, at += 4) {
      a += rows[at] * query[i];
      b += rows[at + 1] * query[i + 1];
      c += rows[at + 2] * query[i + 2];
      d += rows[at + 3] * query[i + 3];
    }
    const score = a + b + c + d;
    let rank = count;
    while (rank > 0 && score > scores[rank - 1]) rank--;
    if (rank === count) continue;
    scores.copyWithin(rank + 1, rank)[rank] = score;
    best.copyWithin(rank + 1, rank)[rank] = row;
  }
  return best;
}
