// Measures the error of float32 functions against JavaScript's float64 ones.
import * as ht from 'halftensor';

// Looking a global up is slow in Jest's sandbox, and these run once per value.
const { abs, exp, fround, max, min, sign, PI, sqrt } = Math;
const CHUNK = 2 ** 16;

/** The sampling behind the table in docs/accuracy.md. */
export const DOCUMENTED_STRIDE = 61;

/** Abramowitz and Stegun 7.1.6: its terms share one sign, so nothing cancels. */
function erf(x) {
  if (!(abs(x) < 6)) return sign(x);
  let sum = x;
  for (let term = x, odd = 3; abs(term) > 1e-17 * abs(sum); odd += 2) sum += term *= (2 * x * x) / odd;
  return (2 / sqrt(PI)) * exp(-x * x) * sum;
}

export const REFERENCES = {
  exp,
  expm1: Math.expm1,
  log: Math.log,
  log1p: Math.log1p,
  log2: Math.log2,
  log10: Math.log10,
  tanh: Math.tanh,
  erf,
  sigmoid: (x) => 1 / (1 + exp(-x)),
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
};

const SPACINGS = Float64Array.from({ length: 256 }, (_, exponent) => 2 ** (max(exponent, 1) - 150));
const PAST_LARGEST = 2 ** 128;
const INFINITY = Infinity;
const scratch = new Float64Array(1);
const scratchWords = new Uint32Array(scratch.buffer);

/** In units of the spacing of float32 at the exact value. A lost NaN or sign of zero is infinitely wrong. */
export function ulpError(actual, exact) {
  if (actual !== actual || exact !== exact) return actual !== actual && exact !== exact ? 0 : INFINITY;
  if (exact === 0 && actual === 0) return 1 / exact === 1 / actual ? 0 : INFINITY;
  if (abs(actual) === INFINITY) {
    if (fround(exact) === actual) return 0;
    actual = sign(actual) * PAST_LARGEST;
  }
  if (abs(exact) >= PAST_LARGEST) return INFINITY;
  scratch[0] = exact;
  const exponent = ((scratchWords[1] >>> 20) & 0x7ff) - 1023 + 127;
  return abs(actual - exact) / SPACINGS[max(exponent, 0)];
}

/** The worst error of a method over a Float32Array, and where it occurs. */
export function worstError(name, inputs) {
  const reference = REFERENCES[name];
  const outputs = ht.scope(() => ht.tensor(inputs)[name]().toTypedArray());
  let worst = { error: 0, input: 0 };
  for (let i = 0; i < inputs.length; i++) {
    const error = ulpError(outputs[i], reference(inputs[i]));
    if (error > worst.error) worst = { error, input: inputs[i] };
  }
  return worst;
}

/** The same over every `stride`-th of the 2^32 bit patterns. */
export function worstErrorOverRange(name, stride) {
  const patterns = new Uint32Array(CHUNK);
  let worst = { error: 0, input: 0 };
  for (let first = 0; first < 2 ** 32; first += CHUNK * stride) {
    for (let i = 0; i < CHUNK; i++) patterns[i] = min(first + i * stride, 2 ** 32 - 1);
    const found = worstError(name, new Float32Array(patterns.buffer));
    if (found.error > worst.error) worst = found;
  }
  return worst;
}

/** Where sparse sampling would miss trouble: edges of ranges, and the zeros of log, sin and cos. */
export function hardInputs() {
  const edges = [0, 2 ** -149, 2 ** -126, 2 ** -12, Math.SQRT1_2, 1, Math.SQRT2, 3.4028234e38, Infinity];
  const limitsOfExp = [126, 127, 128, 149, 150].map((power) => power * Math.LN2);
  const quarterTurns = Array.from({ length: 2 ** 16 }, (_, turns) => (turns * PI) / 2);
  const around = (values, reach) =>
    Array.from(new Uint32Array(Float32Array.from(values).buffer)).flatMap((bits) =>
      Array.from({ length: 2 * reach + 1 }, (_, i) => bits + i - reach),
    );
  const positive = Uint32Array.from([
    ...around([...edges, ...limitsOfExp], 1000),
    ...around(quarterTurns, 1),
  ]);
  const patterns = new Uint32Array(2 * positive.length);
  patterns.set(positive);
  patterns.set(
    positive.map((bits) => bits ^ 0x80000000),
    positive.length,
  );
  return new Float32Array(patterns.buffer);
}
