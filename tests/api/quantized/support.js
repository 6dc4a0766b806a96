import * as ht from 'halftensor';
import { mix } from '../ops/support/arrays.js';

// Under Jest, each use of a global is slow.
const { abs, max } = Math;

/** From ggml: the values and bytes in a block, and where its float16 fields lie. */
export const FORMATS = {
  q8_0: { values: 32, bytes: 34, halves: [0] },
  q4_0: { values: 32, bytes: 18, halves: [0] },
  q4_1: { values: 32, bytes: 20, halves: [0, 2] },
  q5_0: { values: 32, bytes: 22, halves: [0] },
  q5_1: { values: 32, bytes: 24, halves: [0, 2] },
  q2_k: { values: 256, bytes: 84, halves: [80, 82] },
  q3_k: { values: 256, bytes: 110, halves: [108] },
  q4_k: { values: 256, bytes: 144, halves: [0, 2] },
  q5_k: { values: 256, bytes: 176, halves: [0, 2] },
  q6_k: { values: 256, bytes: 210, halves: [208] },
  iq4_nl: { values: 32, bytes: 18, halves: [0] },
  iq4_xs: { values: 256, bytes: 136, halves: [0] },
  mxfp4: { values: 32, bytes: 17, halves: [] },
};

export const ENCODABLE = ['q8_0', 'q4_0', 'q4_k', 'q6_k'];

/** Any codes, under finite scales of either sign and below 1, some of them subnormal. `fill` sets every code byte. */
export function randomBlocks(format, shape, seed, fill) {
  const { values, bytes, halves } = FORMATS[format];
  const count = shape.reduce((size, length) => size * length, 1) / values;
  const data = Uint8Array.from({ length: count * bytes }, (_, i) => fill ?? mix(mix(seed) + i));
  for (let at = 0; at < data.length; at += bytes) {
    for (const half of halves) data[at + half + 1] = mix(seed + at + half) & 0x8f;
    if (format === 'mxfp4') data[at] = 118 + (mix(seed + at) & 7);
  }
  return ht.QuantizedTensor.fromBytes(data, { shape, format });
}

/**
 * The manual's bound. Each 32 values of a row of `x` are rounded to steps of their largest magnitude over
 * `levels`. Formats that are not listed leave them as they are.
 */
const LEVELS = { q8_0: 2047, q4_0: 127, q5_0: 127, q4_k: 127, q5_k: 127, q6_k: 127 };

/**
 * The first result of `x.linear(weight, bias)` that is further from a float64 sum than the bound allows, if any.
 * With `isExact`, `x` lies on the steps already, so only the sums may round.
 */
export function linearFailure(x, weight, bias, result, { isExact = false } = {}) {
  const numbers = (tensor) => ht.scope(() => tensor.to('float64').toTypedArray());
  const [inputs, results] = [x, result].map(numbers);
  const weights = ht.scope(() => weight.dequantize().toTypedArray());
  const [columns, depth] = weight.shape;
  const starts = bias ? numbers(bias) : new Float64Array(columns);
  const isWide = x.dtype === 'float64' || bias?.dtype === 'float64';
  const halfStep = isExact || isWide ? 0 : 0.5001 / (LEVELS[weight.format] ?? Infinity);
  const { unit, least } = ROUNDING[result.dtype];
  for (let row = 0; row * columns < results.length; row++) {
    const values = inputs.subarray(row * depth, (row + 1) * depth);
    const largest = new Float64Array(depth / 32);
    values.forEach((value, k) => (largest[k >> 5] = max(largest[k >> 5], abs(value))));
    for (let column = 0; column < columns; column++) {
      let [sum, terms, reach] = [starts[column], abs(starts[column]), 0];
      for (let k = 0; k < depth; k++) {
        const w = weights[column * depth + k];
        sum += w * values[k];
        terms += abs(w * values[k]);
        reach += abs(w) * largest[k >> 5];
      }
      const sumsRound =
        (x.dtype === 'float64' ? 1e-14 : 1e-6) * (weight.format in LEVELS ? terms + reach : terms);
      // As in any float32 sum, each product that is subnormal may lose half a step.
      const underflow = weight.format in LEVELS || isWide ? 0 : depth * 2 ** -150;
      const allowed = underflow + halfStep * reach + sumsRound + unit * (abs(sum) + halfStep * reach) + least;
      const got = results[row * columns + column];
      const isRight = Number.isFinite(sum) ? abs(got - sum) <= allowed : Object.is(got, sum);
      if (!isRight) return { row, column, got, sum, allowed };
    }
  }
}

/** Of a result: the relative error of its rounding, and its smallest value. */
const ROUNDING = {
  float64: { unit: 0, least: 0 },
  float32: { unit: 2 ** -24, least: 2 ** -149 },
  float16: { unit: 2 ** -11, least: 2 ** -24 },
  bfloat16: { unit: 2 ** -8, least: 2 ** -133 },
};
