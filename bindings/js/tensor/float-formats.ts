// Single floats by their definitions, for work that cannot use the heap: printing, and JTensor before init().
import { type FloatDType, type NarrowDType, factsOf } from '../core/dtypes.js';

export function decodeNarrow(dtype: NarrowDType, bits: number): number {
  const { bytes, precision, minExponent, largest, hasInfinity } = factsOf(dtype);
  const signBit = 1 << (8 * bytes - 1);
  const sign = bits & signBit ? -1 : 1;
  const one = 1 << (precision - 1);
  const exponent = (bits & ~signBit) >> (precision - 1);
  const fraction = bits & (one - 1);
  const significand = exponent === 0 ? fraction : (one + fraction) * 2 ** (exponent - 1);
  const magnitude = (significand / one) * 2 ** minExponent;
  if (magnitude <= largest) return sign * magnitude;
  return hasInfinity && fraction === 0 ? sign * Infinity : NaN;
}

/** A positive number rounded to nearest even, as if the format's exponent had no upper end. */
function round(dtype: FloatDType, value: number): number {
  const { precision, minExponent } = factsOf(dtype);
  const exponent = Math.max(Math.floor(Math.log2(value)), minExponent);
  // A double of this size has the format's spacing, so the addition rounds as the format would.
  const shifter = 2 ** (exponent - precision + 53);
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
