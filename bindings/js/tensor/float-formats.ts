// Single floats by their definitions, for work that cannot use the heap: printing, and JTensor before init().
import type { FloatDType, NarrowDType } from '../core/dtypes.js';

const FORMATS: Record<FloatDType, [exponentBits: number, fractionBits: number]> = {
  float16: [5, 10],
  bfloat16: [8, 7],
  float32: [8, 23],
  float64: [11, 52],
  float8_e4m3fn: [4, 3],
  float8_e5m2: [5, 2],
};

const smallestExponent = (exponentBits: number) => 2 - 2 ** (exponentBits - 1);

export function decodeNarrow(dtype: NarrowDType, bits: number): number {
  const [exponentBits, fractionBits] = FORMATS[dtype];
  const one = 1 << fractionBits;
  const topExponent = (1 << exponentBits) - 1;
  const exponent = (bits >> fractionBits) & topExponent;
  const fraction = bits & (one - 1);
  const sign = bits >> (exponentBits + fractionBits) ? -1 : 1;
  if (exponent === topExponent) {
    // float8_e4m3fn has no infinity, and keeps only the last pattern for NaN.
    if (dtype !== 'float8_e4m3fn') return fraction === 0 ? sign * Infinity : NaN;
    if (fraction === one - 1) return NaN;
  }
  const significand = exponent === 0 ? fraction : (one + fraction) * 2 ** (exponent - 1);
  return sign * significand * 2 ** (smallestExponent(exponentBits) - fractionBits);
}

/** A positive number rounded to nearest even, as if the format's exponent had no upper end. */
function round(dtype: FloatDType, value: number): number {
  const [exponentBits, fractionBits] = FORMATS[dtype];
  const exponent = Math.max(Math.floor(Math.log2(value)), smallestExponent(exponentBits));
  // A double of this size has the format's spacing, so the addition rounds as the format would.
  const shifter = 2 ** (exponent - fractionBits + 52);
  return value + shifter - shifter;
}

/** The decimal with the fewest digits that rounds to a positive, finite value of the dtype. */
export function shortestDecimal(dtype: FloatDType, value: number): number {
  if (dtype === 'float64') return value;
  for (let places = 0; ; places++) {
    const [digits, exponent] = value.toExponential(places).replace('.', '').split('e').map(Number);
    const scaled = (significand: number) => Number(`${significand}e${exponent - places}`);
    // JavaScript breaks a tie upward, and NumPy toward the even digit.
    const nearest = digits % 2 === 1 && scaled(digits - 0.5) === value ? digits - 1 : digits;
    // Values lie twice as far apart above a power of two, so the next decimal up may serve where the nearest fails.
    const decimal = [nearest, nearest + 1].map(scaled).find((candidate) => round(dtype, candidate) === value);
    if (decimal) return decimal;
  }
}
